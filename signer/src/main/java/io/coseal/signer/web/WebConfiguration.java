package io.coseal.signer.web;

import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.wire.Bytes;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.util.Map;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The TLS port, the JSON of the bodies, and the OpenAPI description. */
@Configuration(proxyBeanMethods = false)
public class WebConfiguration implements WebMvcConfigurer {
    static final String BEARER = "token";

    /** A token holds an ML-DSA signature, and an OCSP request may come in the URL. */
    private static final int LARGEST_HEAD = 16 << 10;

    /** More than may wait for signatures. */
    private static final int API_THREADS = 64;

    /** Spring Boot's settings for the TLS port. */
    public static Map<String, Object> properties(ServiceFolder folder) {
        return Map.ofEntries(
                Map.entry("server.address", folder.settings().listenHost()),
                Map.entry("server.port", folder.settings().apiPort()),
                Map.entry("server.ssl.bundle", TlsKeys.BUNDLE),
                Map.entry("server.max-http-request-header-size", LARGEST_HEAD + "B"),
                Map.entry("server.tomcat.threads.max", API_THREADS + EnrolmentThrottle.PLACES),
                Map.entry("spring.mvc.servlet.load-on-startup", 1),
                Map.entry("spring.servlet.multipart.enabled", false),
                Map.entry("spring.mvc.formcontent.filter.enabled", false));
    }

    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
        converters.addCustomConverter(new JsonConverter());
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(new LargeRequestThrottle()).addPathPatterns("/api/**");
        registry.addInterceptor(new EnrolmentThrottle()).addPathPatterns("/acme/**", "/.well-known/est/**");
    }

    @Bean
    OpenAPI description() {
        SpringDocUtils.getConfig().replaceWithSchema(Bytes.class, new StringSchema().format("byte"));
        SecurityScheme bearer =
                new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer");
        bearer.setDescription("From 'coseal token'. Only on the TLS port.");
        Info info = new Info().title("Coseal signer service").version("1");
        return new OpenAPI().info(info).schemaRequirement(BEARER, bearer);
    }
}

package io.coseal.signer;

import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.service.Backend;
import io.coseal.signer.web.ApprovalController;
import io.coseal.signer.web.AuditController;
import io.coseal.signer.web.CaController;
import io.coseal.signer.web.ErrorHandler;
import io.coseal.signer.web.Guard;
import io.coseal.signer.web.JsonConverter;
import io.coseal.signer.web.KeyController;
import io.coseal.signer.web.PublicController;
import io.coseal.signer.web.SittingController;
import io.coseal.signer.web.StatusController;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.LocalIdentity;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.nio.file.Path;
import java.util.Map;
import org.apache.catalina.connector.Connector;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.MapPropertySource;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The Spring Boot application. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({
    Guard.class,
    ErrorHandler.class,
    KeyController.class,
    ApprovalController.class,
    SittingController.class,
    CaController.class,
    AuditController.class,
    StatusController.class,
    PublicController.class
})
public class SignerService implements WebMvcConfigurer {
    public static final String BEARER = "token";

    /** A token holds an ML-DSA signature, and an OCSP request may come in the URL. */
    private static final int LARGEST_HEAD = 16 << 10;

    private static final int THREADS = 64;

    /** Returns once both ports are open. Closing the result stops the service. */
    public static ConfigurableApplicationContext start(ServiceFolder folder, LocalIdentity local) {
        ServiceFolder.Settings settings = folder.settings();
        Backend backend = new Backend(folder, local);
        SpringApplication application = new SpringApplication(SignerService.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setRegisterShutdownHook(false);
        application.setLogStartupInfo(false);
        application.addInitializers((GenericApplicationContext context) -> {
            context.getEnvironment()
                    .getPropertySources()
                    .addFirst(new MapPropertySource("coseal", properties(folder, settings)));
            context.registerBean(Backend.class, () -> backend);
            context.registerBean(ServiceFolder.Settings.class, () -> settings);
        });
        try {
            return application.run();
        } catch (RuntimeException e) {
            backend.close();
            throw Problem.UNAVAILABLE.because(
                    "cannot serve on ports %d and %d of %s: %s"
                            .formatted(
                                    settings.apiPort(),
                                    settings.publicPort(),
                                    settings.listenHost(),
                                    NestedExceptionUtils.getMostSpecificCause(e).getMessage()),
                    e);
        }
    }

    private static Map<String, Object> properties(ServiceFolder folder, ServiceFolder.Settings settings) {
        return Map.of(
                "server.address",
                settings.listenHost(),
                "server.port",
                settings.apiPort(),
                "server.ssl.certificate",
                read(folder.tlsCertificate()),
                "server.ssl.certificate-private-key",
                read(folder.tlsKey()),
                "server.ssl.enabled-protocols",
                "TLSv1.3",
                "server.max-http-request-header-size",
                LARGEST_HEAD + "B",
                "server.tomcat.threads.max",
                THREADS,
                "spring.mvc.servlet.load-on-startup",
                1,
                "spring.servlet.multipart.enabled",
                false,
                "spring.mvc.formcontent.filter.enabled",
                false);
    }

    private static String read(Path file) {
        return Text.decode(DurableFiles.readBytes(file, Pem.LARGEST_FILE));
    }

    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
        converters.addCustomConverter(new JsonConverter());
    }

    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> publicPort(ServiceFolder.Settings settings) {
        Connector connector = new Connector();
        connector.setPort(settings.publicPort());
        connector.setProperty("address", settings.listenHost());
        connector.setProperty("maxHttpRequestHeaderSize", String.valueOf(LARGEST_HEAD));
        connector.setProperty("maxThreads", String.valueOf(THREADS));
        connector.setProperty("connectionTimeout", "10000");
        // Base64 in an OCSP URL holds slashes.
        connector.setEncodedSolidusHandling("passthrough");
        return factory -> factory.addAdditionalConnectors(connector);
    }

    @Bean
    OpenAPI description() {
        SpringDocUtils.getConfig().replaceWithSchema(Bytes.class, new StringSchema().format("byte"));
        return new OpenAPI()
                .info(new Info().title("Coseal signer service").version("1"))
                .components(new Components()
                        .addSecuritySchemes(
                                BEARER,
                                new SecurityScheme()
                                        .type(SecurityScheme.Type.HTTP)
                                        .scheme("bearer")
                                        .description("From 'coseal token'. Only on the TLS port.")));
    }
}

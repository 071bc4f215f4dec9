package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.ca.Principal;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.AuthenticationFilter;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.security.web.firewall.RequestRejectedHandler;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** On the TLS port, the API is for the roster's callers, and in part for credentials. All else is public. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    private static final RequestMatcher API = PathPatternRequestMatcher.pathPattern("/api/**");
    private static final String NO_TOKEN = "send the header 'Authorization: Bearer' with a token from 'coseal token'";

    private static final String CUSTODIAN = "a custodian only answers sittings. See 'coseal custodian --help'.";
    private static final String CREDENTIAL = "a credential only issues, reads and revokes certificates";

    /** Beside the certificates, what a command needs to verify a CA's chain. */
    private static final String[] READ_BY_CREDENTIALS = Stream.of(
                    "/status", "/keys/*", "/cas", "/cas/*", "/cas/*/crl", "/cas/*/generations")
            .map(Api.ROOT::concat)
            .toArray(String[]::new);

    private final HandlerExceptionResolver errors;

    SecurityConfiguration(@Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
        this.errors = errors;
    }

    @Bean
    SecurityFilterChain filters(HttpSecurity http, TokenAuthenticator tokens, TlsKeys tls) {

        AuthenticationFilter bearer = new AuthenticationFilter(tokens, tokens::claimIn);
        bearer.setRequestMatcher(API);
        bearer.setSuccessHandler((request, response, authentication) -> {});
        bearer.setFailureHandler((request, response, e) -> refuse(
                request,
                response,
                e instanceof AuthenticationServiceException ? Problem.UNAVAILABLE : Problem.UNAUTHENTICATED,
                String.valueOf(e.getMessage())));
        http.addFilterBefore(bearer, AuthorizationFilter.class);
        http.authorizeHttpRequests(routes -> {
            routes.requestMatchers(Api.ROOT + "/sittings/**")
                    .hasAnyAuthority(TokenAuthenticator.CALLER, TokenAuthenticator.CUSTODIAN);
            routes.requestMatchers(HttpMethod.GET, READ_BY_CREDENTIALS)
                    .hasAnyAuthority(TokenAuthenticator.CALLER, TokenAuthenticator.CREDENTIAL);
            routes.requestMatchers(Api.ROOT + "/cas/*/certificates/**", Api.ROOT + "/cas/*/chain/latest")
                    .hasAnyAuthority(TokenAuthenticator.CALLER, TokenAuthenticator.CREDENTIAL);
            routes.requestMatchers(API).hasAuthority(TokenAuthenticator.CALLER);
            routes.anyRequest().permitAll();
        });
        http.exceptionHandling(refusals -> {
            refusals.authenticationEntryPoint(
                    (request, response, e) -> refuse(request, response, Problem.UNAUTHENTICATED, NO_TOKEN));
            refusals.accessDeniedHandler(
                    (request, response, e) -> refuse(request, response, Problem.REFUSED, limitOfCaller()));
        });
        // The default headers include HSTS, which would keep browsers from the same host's public port.
        http.headers(headers -> headers.defaultsDisabled()
                .contentTypeOptions(Customizer.withDefaults())
                .addHeaderWriter((request, response) -> response.setIntHeader(Api.GENERATION, tls.follow())));
        // No cookie is ever set, so no other site can make a browser call with its user's rights.
        http.sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS));
        return http.csrf(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .build();
    }

    /** Base64 in an OCSP URL holds slashes, escaped or not. */
    @Bean
    HttpFirewall firewall() {
        StrictHttpFirewall firewall = new StrictHttpFirewall();
        firewall.setAllowUrlEncodedSlash(true);
        firewall.setAllowUrlEncodedDoubleSlash(true);
        firewall.setAllowUrlEncodedPercent(true);
        return firewall;
    }

    @Bean
    RequestRejectedHandler rejections() {
        return (request, response, e) ->
                refuse(request, response, Problem.INVALID, Text.brief(String.valueOf(e.getMessage())));
    }

    private static String limitOfCaller() {
        Authentication caller = SecurityContextHolder.getContext().getAuthentication();
        return caller != null
                        && caller.getPrincipal() instanceof Principal principal
                        && principal.credential().isPresent()
                ? CREDENTIAL
                : CUSTODIAN;
    }

    private void refuse(HttpServletRequest request, HttpServletResponse response, Problem problem, String why) {
        errors.resolveException(request, response, null, problem.because(why));
    }
}

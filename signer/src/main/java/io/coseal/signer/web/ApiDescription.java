package io.coseal.signer.web;

import io.swagger.v3.oas.models.OpenAPI;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.springdoc.core.customizers.SpringDocCustomizers;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.core.providers.SpringDocProviders;
import org.springdoc.core.service.AbstractRequestService;
import org.springdoc.core.service.GenericResponseService;
import org.springdoc.core.service.OpenAPIService;
import org.springdoc.core.service.OperationService;
import org.springdoc.webmvc.api.OpenApiWebMvcResource;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RestController;

/** The OpenAPI description, which the public port serves too. */
@RestController
class ApiDescription extends OpenApiWebMvcResource {
    ApiDescription(
            ObjectFactory<OpenAPIService> builders,
            AbstractRequestService requests,
            GenericResponseService responses,
            OperationService operations,
            SpringDocConfigProperties properties,
            SpringDocProviders providers,
            SpringDocCustomizers customizers) {
        super(builders, requests, responses, operations, properties, providers, customizers);
    }

    ResponseEntity<byte[]> servedAt(String url, boolean yaml) {
        OpenAPI description = getOpenApi(url, Locale.ENGLISH);
        try {
            return ResponseEntity.ok()
                    .contentType(
                            yaml ? MediaType.parseMediaType("application/vnd.oai.openapi") : MediaType.APPLICATION_JSON)
                    .body(yaml ? writeYamlValue(description) : writeJsonValue(description));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

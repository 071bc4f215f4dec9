package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.store.SettingRepository;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Credentials are added and removed by proposals. */
@RestController
@RequestMapping(Api.ROOT + "/credentials")
@SecurityRequirement(name = WebConfiguration.BEARER)
record CredentialController(SettingRepository settings, NodeRecord record) {
    @Operation(summary = "The approval of each credential that has not been removed")
    @GetMapping
    CaApi.Credentials credentials() {
        record.awaitCaughtUp();
        return new CaApi.Credentials(settings.credentials());
    }
}

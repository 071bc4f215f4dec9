package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.acme.AcmeAccounts;
import io.coseal.signer.api.EnrolmentApi;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.est.EstUsers;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Credential;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import java.util.Base64;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The secrets that administrators hand to ACME clients and devices. The settings themselves are proposals. */
@RestController
@RequestMapping(Api.ROOT)
@SecurityRequirement(name = WebConfiguration.BEARER)
record EnrolmentController(AcmeAccounts accounts, EstUsers users, SettingRepository settings, NodeRecord record) {
    @Operation(summary = "The MAC key that binds ACME accounts to a credential, in base64url; for administrators")
    @PostMapping("/acme/bindings")
    EnrolmentApi.SharedSecret binding(
            @RequestBody EnrolmentApi.Named wanted, @AuthenticationPrincipal Principal caller) {
        admit(caller);
        Credential credential = settings.credential(wanted.name())
                .orElseThrow(() -> Problem.NOT_FOUND.because("there is no credential " + Text.brief(wanted.name())
                        + ". Make one with 'coseal credential add'."));
        return new EnrolmentApi.SharedSecret(Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(accounts.bindingKey(credential).getEncoded()));
    }

    @Operation(summary = "A key for an EST user's credential, which the service holds; for administrators")
    @PostMapping("/est/keys")
    PublicIdentity key(@RequestBody EnrolmentApi.Named user, @AuthenticationPrincipal Principal caller) {
        admit(caller);
        return users.nextKey(user.name());
    }

    @Operation(summary = "A new password for an EST user whose credential is in force; for administrators")
    @PostMapping("/est/passwords")
    EnrolmentApi.SharedSecret password(
            @RequestBody EnrolmentApi.Named user, @AuthenticationPrincipal Principal caller) {
        admit(caller);
        return new EnrolmentApi.SharedSecret(users.newPassword(user.name()));
    }

    private void admit(Principal caller) {
        caller.requireAdministrator("let in ACME clients and EST users");
        record.awaitCaughtUp();
    }
}

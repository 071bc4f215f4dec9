package io.coseal.signer.acme;

import io.coseal.signer.store.AcmeAccount;
import io.coseal.signer.store.AcmeOrder;
import io.coseal.wire.policy.AcmePolicy;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One CA's resources, under the origin that the client asked, such as https://ca.example.com:8443. */
public record AcmeUrls(String origin, String ca) {
    public String directory() {
        return at("directory");
    }

    AcmeMessages.Directory describe(AcmePolicy policy) {
        return new AcmeMessages.Directory(
                at("new-nonce"),
                at("new-account"),
                at("new-order"),
                at("revoke-cert"),
                at("key-change"),
                at("renewal-info"),
                new AcmeMessages.Meta(
                        policy.requireBinding(), policy.caaIdentity().map(List::of)));
    }

    String of(AcmeAccount account) {
        return at("account/" + account.id());
    }

    /** Whatever its host, since a client may have made its account at another replica. */
    Optional<String> accountIdIn(String url) {
        return Optional.of(Pattern.compile("https://[^/]+/acme/" + Pattern.quote(ca) + "/account/([0-9a-f]{32})")
                        .matcher(url))
                .filter(Matcher::matches)
                .map(parts -> parts.group(1));
    }

    String of(AcmeOrder order) {
        return at("order/" + order.id());
    }

    String authorization(AcmeOrder order, int place) {
        return of(order) + "/authorization/" + place;
    }

    private String at(String path) {
        return origin + "/acme/" + ca + "/" + path;
    }
}

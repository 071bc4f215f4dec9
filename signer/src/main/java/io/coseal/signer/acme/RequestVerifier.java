package io.coseal.signer.acme;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.coseal.node.acme.AccountKey;
import io.coseal.node.acme.ChallengeValidator;
import io.coseal.node.acme.Jws;
import io.coseal.node.policy.RateLimit;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.store.AcmeAccount;
import io.coseal.signer.store.AcmeRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** RFC 8555 §6.2 to §6.5. */
@Component
public final class RequestVerifier {
    /** From one address. Each costs a write to the database, and anyone can make a key. */
    private static final int REQUESTS_A_MINUTE = 3000;

    private final LoadingCache<String, RateLimit> rates = Caffeine.newBuilder()
            .maximumSize(10_000)
            .build(client -> new RateLimit(REQUESTS_A_MINUTE, System::nanoTime));
    private final CaRegistry cas;
    private final SettingRepository settings;
    private final AcmeRepository repository;
    private final Nonces nonces;

    RequestVerifier(CaRegistry cas, SettingRepository settings, AcmeRepository repository, Nonces nonces) {
        this.cas = cas;
        this.settings = settings;
        this.repository = repository;
        this.nonces = nonces;
    }

    public AcmeMessages.Directory directory(AcmeUrls urls) {
        return urls.describe(policyOf(urls.ca()));
    }

    public AcmePolicy policyOf(String ca) {
        cas.record().awaitCaughtUp();
        return Optional.of(ca)
                .filter(Text::isName)
                .flatMap(settings::acmePolicy)
                .orElseThrow(() -> Problem.NOT_FOUND.because(
                        ChallengeValidator.notEnabled(ca).getMessage()));
    }

    /** @param path where the request was sent */
    public VerifiedRequest verify(String client, AcmeUrls urls, String path, String body) {
        if (!rates.get(client).tryAcquire()) {
            throw Problem.BUSY.because(
                    "over " + REQUESTS_A_MINUTE + " requests a minute from this address. Try again later.");
        }
        AcmePolicy policy = policyOf(urls.ca());
        Jws jws = Jws.parseFlattened(body);
        if (!Jws.ALGORITHMS.contains(jws.header("alg"))) {
            throw AcmeError.BAD_SIGNATURE_ALGORITHM.because("sign with one of " + Jws.ALGORITHMS);
        }
        if (jws.has("jwk") == jws.has("kid")) {
            throw AcmeError.MALFORMED.because("a JWS has either a jwk header or a kid header");
        }

        Optional<AcmeAccount> account =
                jws.has("kid") ? Optional.of(accountAt(urls, jws.header("kid"))) : Optional.empty();
        AccountKey key = account.map(known -> AccountKey.parse(known.key()))
                .orElseGet(() -> AcmeError.BAD_PUBLIC_KEY.ifRefused(jws::embeddedKey));
        if (!jws.isSignedBy(key)) {
            throw AcmeError.MALFORMED.because("the JWS's signature does not verify");
        }
        if (!isSameUrl(jws.header("url"), urls.origin() + path)) {
            throw AcmeError.UNAUTHORIZED.because("the JWS is for another URL than " + Text.brief(urls.origin() + path)
                    + ". A proxy must keep the Host header.");
        }
        nonces.use(jws.header("nonce"));
        return new VerifiedRequest(
                client, urls, policy, jws, key, account, account.flatMap(known -> requireInForce(known, policy)));
    }

    /** Gives the account's credential. */
    Optional<Credential> requireInForce(AcmeAccount account, AcmePolicy policy) {
        if (account.deactivated()) {
            throw Problem.UNAUTHENTICATED.because("the account is deactivated. Make a new one, with a new key.");
        }
        if (policy.requireBinding() && account.binding().isEmpty()) {
            throw AcmeError.EXTERNAL_ACCOUNT_REQUIRED.because(
                    "this CA now needs an external account binding. Make a new account with one.");
        }
        return account.binding().map(binding -> {
            Credential credential = settings.credential(binding.credential())
                    .filter(found -> AcmeAccount.Binding.to(found).equals(binding))
                    .orElseThrow(() -> AcmeError.UNAUTHORIZED.because(
                            "the account's credential " + binding.credential() + " has been removed"));
            credential.requireMayUse(List.of(account.ca()), cas.clock().instant());
            return credential;
        });
    }

    private AcmeAccount accountAt(AcmeUrls urls, String kid) {
        return urls.accountIdIn(kid)
                .flatMap(id -> repository.account(urls.ca(), id))
                .orElseThrow(() -> AcmeError.ACCOUNT_DOES_NOT_EXIST.because(
                        "there is no account " + Text.brief(kid) + ". Make a new one."));
    }

    private static boolean isSameUrl(String signed, String asked) {
        return signed.replaceFirst("^(https://[^/]+):443/", "$1/").equals(asked);
    }
}

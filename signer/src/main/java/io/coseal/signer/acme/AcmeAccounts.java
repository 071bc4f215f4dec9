package io.coseal.signer.acme;

import io.coseal.node.acme.AccountKey;
import io.coseal.node.acme.Jws;
import io.coseal.signer.ca.DerivedKeys;
import io.coseal.signer.store.AcmeAccount;
import io.coseal.signer.store.AcmeRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.Optional;
import javax.crypto.SecretKey;
import org.springframework.stereotype.Component;

/** RFC 8555 §7.3. */
@Component
public record AcmeAccounts(
        AcmeRepository repository,
        RequestVerifier verifier,
        SettingRepository settings,
        DerivedKeys keys,
        AcmeLimits limits) {
    private static final int MOST_CONTACTS = 10;
    private static final int LONGEST_KEY_CHANGE = 16 << 10;
    private static final String MAILTO = "mailto:";

    private record NewAccount(Optional<List<String>> contact, Optional<Boolean> onlyReturnExisting) {}

    private record Update(Optional<List<String>> contact, Optional<String> status) {}

    private record KeyChange(String account) {}

    public AcmeMessages.Located<AcmeMessages.AccountObject> create(VerifiedRequest request) {
        if (request.known().isPresent()) {
            throw AcmeError.MALFORMED.because("a request for a new account has a jwk header, and no kid");
        }
        NewAccount wanted = request.jws().payload(NewAccount.class);
        String fingerprint = request.key().fingerprint();
        boolean created = false;
        if (repository.accountWithKey(request.ca(), fingerprint).isEmpty()) {
            if (wanted.onlyReturnExisting.orElse(false)) {
                throw AcmeError.ACCOUNT_DOES_NOT_EXIST.because("this key has no account");
            }
            AcmeAccount account = new AcmeAccount(
                    Bytes.random(16).hex(),
                    request.ca(),
                    request.key().toJson(),
                    checked(wanted.contact.orElse(List.of())),
                    false,
                    bindingIn(request),
                    List.of());
            verifier.requireInForce(account, request.policy());
            limits.take(AcmeLimits.ACCOUNTS, request.client(), 1);
            created = repository.add(account, fingerprint);
        }
        AcmeAccount account =
                repository.accountWithKey(request.ca(), fingerprint).orElseThrow(AcmeAccounts::changedMeanwhile);
        verifier.requireInForce(account, request.policy());
        return describe(request, account, created);
    }

    public AcmeMessages.Located<AcmeMessages.AccountObject> update(VerifiedRequest request, String id) {
        AcmeAccount account = own(request, id);
        if (request.isPostAsGet()) {
            return describe(request, account, false);
        }
        Update wanted = request.jws().payload(Update.class);
        boolean deactivate = wanted.status.equals(Optional.of(AcmeMessages.State.DEACTIVATED.toString()));
        return store(
                request,
                account.with(wanted.contact.map(AcmeAccounts::checked).orElse(account.contact()), deactivate),
                request.key());
    }

    /** §7.3.5. */
    public AcmeMessages.Located<AcmeMessages.AccountObject> changeKey(VerifiedRequest request) {
        AcmeAccount account = request.account();
        Jws inner = Jws.parseFlattened(request.jws().payload());
        AccountKey next = AcmeError.BAD_PUBLIC_KEY.ifRefused(inner::embeddedKey);
        if (!inner.isSignedBy(next)
                || inner.has("nonce")
                || inner.has("kid")
                || !inner.header("url").equals(request.jws().header("url"))
                || request.jws().compact().length() > LONGEST_KEY_CHANGE) {
            throw AcmeError.MALFORMED.because(
                    "the inner JWS must be signed with the new key, for the same URL, with no nonce and no kid");
        }
        if (!request.urls().accountIdIn(inner.payload(KeyChange.class).account).equals(Optional.of(account.id()))
                || inner.payloadMember("oldKey")
                        .map(AccountKey::parse)
                        .filter(old -> old.fingerprint().equals(request.key().fingerprint()))
                        .isEmpty()) {
            throw AcmeError.MALFORMED.because("the inner JWS must name this account and its present key");
        }
        repository.accountWithKey(request.ca(), next.fingerprint()).ifPresent(other -> {
            throw new AcmeException(
                    AcmeError.MALFORMED.document(409, "the new key has an account already"),
                    Optional.of(request.urls().of(other)),
                    Optional.empty());
        });
        return store(request, account.withKey(next.toJson(), request.jws().compact()), next);
    }

    /** The MAC key of §7.3.4, with which an account binds itself to the credential. The key id is the credential's name. */
    public SecretKey bindingKey(Credential credential) {
        return keys.macKey("ACME binding " + credential.identity().publicKey().fingerprint());
    }

    static AcmeAccount own(VerifiedRequest request, String id) {
        if (!request.account().id().equals(id)) {
            throw AcmeError.UNAUTHORIZED.because("this belongs to another account");
        }
        return request.account();
    }

    private Optional<AcmeAccount.Binding> bindingIn(VerifiedRequest request) {
        Optional<Jws> given =
                request.jws().payloadMember("externalAccountBinding").map(Jws::parseFlattened);
        if (given.isEmpty() && request.policy().requireBinding()) {
            throw AcmeError.EXTERNAL_ACCOUNT_REQUIRED.because(
                    "this CA needs an external account binding. An administrator gets one with 'coseal acme bind'.");
        }
        return given.map(binding -> settings.credential(binding.header("kid"))
                .filter(credential -> binding.hasMacOf(bindingKey(credential)))
                .filter(any -> !binding.has("nonce")
                        && binding.header("url").equals(request.jws().header("url"))
                        && AccountKey.parse(binding.payload())
                                .fingerprint()
                                .equals(request.key().fingerprint()))
                .map(AcmeAccount.Binding::to)
                .orElseThrow(() -> AcmeError.UNAUTHORIZED.because(
                        "the external account binding does not verify. Check its key id and its key.")));
    }

    private AcmeMessages.Located<AcmeMessages.AccountObject> store(
            VerifiedRequest request, AcmeAccount next, AccountKey key) {
        if (!repository.replace(request.account(), next, key.fingerprint())) {
            throw changedMeanwhile();
        }
        return describe(request, next, false);
    }

    private static AcmeMessages.Located<AcmeMessages.AccountObject> describe(
            VerifiedRequest request, AcmeAccount account, boolean created) {
        String url = request.urls().of(account);
        AcmeMessages.State state = account.deactivated() ? AcmeMessages.State.DEACTIVATED : AcmeMessages.State.VALID;
        return new AcmeMessages.Located<>(
                new AcmeMessages.AccountObject(state, account.contact(), url + "/orders"), url, created);
    }

    private static List<String> checked(List<String> contacts) {
        for (String contact : contacts) {
            if (!contact.startsWith(MAILTO)) {
                throw AcmeError.UNSUPPORTED_CONTACT.because("a contact starts with " + MAILTO);
            }
            if (contacts.size() > MOST_CONTACTS
                    || contact.contains("?")
                    || !Names.isMailbox(contact.substring(MAILTO.length()))) {
                throw AcmeError.INVALID_CONTACT.because("give up to " + MOST_CONTACTS
                        + " contacts, each with one plain address, unlike '" + Text.brief(contact) + "'");
            }
        }
        return contacts;
    }

    private static CosealException changedMeanwhile() {
        return Problem.CONFLICT.because("another request has just changed the account. Try again.");
    }
}

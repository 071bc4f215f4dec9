package io.coseal.signer.pkcs11;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.jca.ClusterSession;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.KeyRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The cluster's keys and the stored certificates, as one PKCS#11 token. Thread-safe. */
final class Token {
    private static final Logger LOG = LoggerFactory.getLogger(Token.class);

    /** Clients search several times for each signature. */
    private static final Duration LISTING_LIFETIME = Duration.ofSeconds(1);

    private record Listing(List<TokenObject> keys, Deadline staleAt) {}

    private final ClusterSession session;
    private final ObjectStore store;
    private volatile Optional<Listing> listing = Optional.empty();

    Token(ClusterSession session, ObjectStore store) {
        this.session = session;
        this.store = store;
    }

    /** Until someone has logged in, the agent cannot ask the cluster, and knows only the certificates. */
    List<TokenObject> find(Template wanted, boolean loggedIn) {
        if (session.isUnlocked()
                && listing.filter(last -> !last.staleAt.hasPassed()).isEmpty()) {
            listUnlessDown();
        }
        return objects()
                .filter(object ->
                        (loggedIn || !object.isPrivate()) && object.attributes().includes(wanted))
                .toList();
    }

    /** A handle may be from before the agent was restarted. */
    Optional<TokenObject> get(long handle) {
        Supplier<Optional<TokenObject>> known =
                () -> objects().filter(object -> object.handle() == handle).findFirst();
        if (known.get().isEmpty() && session.isUnlocked()) {
            list();
        }
        return known.get();
    }

    TokenObject create(Template template) {
        if (!TokenObject.describesCertificate(template) || !template.isSet(AttributeType.TOKEN)) {
            throw ReturnValue.TEMPLATE_INCONSISTENT.because("a client can create only certificates, as token objects");
        }
        Bytes der = template.get(AttributeType.VALUE)
                .orElseThrow(() -> ReturnValue.TEMPLATE_INCOMPLETE.because("the certificate has no value"));
        TokenObject certificate;
        try {
            certificate = TokenObject.certificate(der).with(template);
        } catch (CosealException e) {
            throw ReturnValue.ATTRIBUTE_VALUE_INVALID.because("the value is no certificate: " + e.getMessage());
        }
        store.put(certificate);
        return certificate;
    }

    void change(TokenObject object, Template wanted) {
        TokenObject changed = object.with(wanted);
        if (!object.attributes().isSet(AttributeType.MODIFIABLE)
                || !changed.attributes().includes(wanted)) {
            throw ReturnValue.ATTRIBUTE_READ_ONLY.because(
                    "only an ID, a key's subject and a certificate's label can change");
        }
        store.put(changed);
    }

    void destroy(TokenObject object) {
        if (!object.attributes().isSet(AttributeType.DESTROYABLE)) {
            throw ReturnValue.ACTION_PROHIBITED.because(
                    "only the administrators delete a key, with the coseal command");
        }
        store.remove(object);
    }

    /** Proposes the key, and waits for the administrators. Gives the public key, and then the private one. */
    List<TokenObject> generate(Template ofPublic, Template ofPrivate) {
        Template wanted = ofPublic.with(ofPrivate);
        Algorithm algorithm = Stream.of(Algorithm.values())
                .filter(each -> wanted.has(AttributeType.PARAMETER_SET, TokenObject.parameterSetOf(each)))
                .findFirst()
                .orElseThrow(() -> ReturnValue.TEMPLATE_INCOMPLETE.because("CKA_PARAMETER_SET must be 1, 2 or 3"));
        if (ofPrivate.isSet(AttributeType.EXTRACTABLE) || !ofPrivate.isSet(AttributeType.TOKEN)) {
            throw ReturnValue.TEMPLATE_INCONSISTENT.because("a key is a token object, and cannot be extracted");
        }
        // NSS gives none.
        String name = wanted.get(AttributeType.LABEL)
                .map(label -> new String(label.toArray(), UTF_8))
                .filter(label -> !label.isEmpty())
                .orElseGet(() -> "pkcs11-" + Bytes.random(4).hex());
        KeyRecord key = session.generate(name, algorithm);
        List<TokenObject> pair = List.of(TokenObject.publicKey(key), TokenObject.privateKey(key));
        Template chosen = wanted.only(AttributeType.ID, AttributeType.SUBJECT);
        if (chosen.values().values().stream().anyMatch(value -> value.length() > 0)) {
            pair.forEach(object -> store.put(object.with(chosen)));
        }
        list();
        return pair;
    }

    private Stream<TokenObject> objects() {
        return Stream.of(
                        listing.stream().flatMap(last -> last.keys.stream()).map(store::withChoices),
                        store.certificates().stream(),
                        Stream.of(TokenObject.PROFILE))
                .flatMap(some -> some);
    }

    /** In an outage the last listing stands, so that a client does not take its key for deleted. */
    private void listUnlessDown() {
        try {
            list();
        } catch (CosealException e) {
            if (listing.isEmpty() || e.problem() != Problem.UNAVAILABLE) {
                throw e;
            }
            LOG.warn("Using the last list of keys: {}", e.getMessage());
        }
    }

    private void list() {
        List<TokenObject> keys = session.pinAll().stream()
                .flatMap(key -> Stream.of(TokenObject.publicKey(key), TokenObject.privateKey(key)))
                .toList();
        listing = Optional.of(new Listing(keys, Deadline.after(LISTING_LIFETIME)));
    }
}

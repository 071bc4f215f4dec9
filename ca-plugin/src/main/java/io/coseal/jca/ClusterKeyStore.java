package io.coseal.jca;

import static java.util.Objects.requireNonNull;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.Key;
import java.security.KeyStoreException;
import java.security.KeyStoreSpi;
import java.security.ProviderException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's keys, and certificates for them. It loads from the plugin's properties, with the PIN as the password. */
final class ClusterKeyStore extends KeyStoreSpi {
    private static final int LARGEST_SETTINGS = 16 << 20;

    private @Nullable ClusterSession session;
    private @Nullable StoredChains chains;

    @Override
    public void engineLoad(InputStream settings, char[] pin) throws IOException, CertificateException {
        if (settings == null || pin == null) {
            throw new IOException("load this key store from the file that 'coseal plugin export' writes, with its PIN");
        }
        byte[] file = settings.readNBytes(LARGEST_SETTINGS + 1);
        if (file.length > LARGEST_SETTINGS) {
            throw new IOException("the settings have over 16 MiB. Use the file that 'coseal plugin export' writes.");
        }
        try {
            ClusterSession opened =
                    new ClusterSession(PluginSettings.from(PluginSettings.parse(file)), new ConcurrentHashMap<>());
            opened.unlock(pin);
            opened.aliases();
            chains = new StoredChains(file);
            session = opened;
        } catch (CosealException e) {
            throw new IOException(
                    e.getMessage(),
                    e.problem() == Problem.UNAUTHENTICATED ? new UnrecoverableKeyException(e.getMessage()) : e);
        }
    }

    @Override
    public Enumeration<String> engineAliases() {
        return Collections.enumeration(ask(ClusterSession::aliases));
    }

    @Override
    public int engineSize() {
        return ask(ClusterSession::aliases).size();
    }

    @Override
    public boolean engineContainsAlias(String alias) {
        return find(alias).isPresent();
    }

    @Override
    public boolean engineIsKeyEntry(String alias) {
        return engineContainsAlias(alias);
    }

    @Override
    public boolean engineIsCertificateEntry(String alias) {
        return false;
    }

    @Override
    public @Nullable Key engineGetKey(String alias, char[] password) {
        return find(alias).map(key -> key.beside(chainOf(key).get(0))).orElse(null);
    }

    @Override
    public @Nullable Certificate engineGetCertificate(String alias) {
        return find(alias).map(key -> chainOf(key).get(0)).orElse(null);
    }

    @Override
    public Certificate @Nullable [] engineGetCertificateChain(String alias) {
        return find(alias).map(key -> chainOf(key).toArray(Certificate[]::new)).orElse(null);
    }

    @Override
    public @Nullable String engineGetCertificateAlias(Certificate certificate) {
        return ask(ClusterSession::aliases).stream()
                .filter(alias -> ask(open -> open.key(alias)).isCertifiedBy(certificate))
                .findFirst()
                .orElse(null);
    }

    /** A key's record has no date, and callers take null for a missing alias. */
    @Override
    public @Nullable Date engineGetCreationDate(String alias) {
        return find(alias).map(key -> Date.from(Instant.EPOCH)).orElse(null);
    }

    /** Gives one of the cluster's keys its certificates, as keytool -importcert does. */
    @Override
    public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain)
            throws KeyStoreException {
        if (!(key instanceof ClusterKey own && own.alias().equals(alias))) {
            throw readOnly();
        }
        if (!own.isCertifiedBy(chain[0]) || !Stream.of(chain).allMatch(X509Certificate.class::isInstance)) {
            throw new KeyStoreException("the chain does not start with an X.509 certificate for key " + alias);
        }
        requireNonNull(chains).put(own, List.of(chain));
    }

    @Override
    public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) throws KeyStoreException {
        throw readOnly();
    }

    @Override
    public void engineSetCertificateEntry(String alias, Certificate certificate) throws KeyStoreException {
        throw readOnly();
    }

    @Override
    public void engineDeleteEntry(String alias) throws KeyStoreException {
        throw readOnly();
    }

    /** The credential stays under the PIN that it has. */
    @Override
    public void engineStore(OutputStream stream, char[] password) throws IOException, CertificateException {
        stream.write(requireNonNull(chains).toFile());
    }

    private List<Certificate> chainOf(ClusterKey key) {
        return requireNonNull(chains)
                .of(key)
                .orElseGet(() -> List.of(new BareKey(key.record().publicKey())));
    }

    private Optional<ClusterKey> find(String alias) {
        return ask(open -> open.find(alias));
    }

    private <T> T ask(Function<ClusterSession, T> question) {
        try {
            return question.apply(requireNonNull(session));
        } catch (CosealException e) {
            throw new ProviderException(e.getMessage(), e);
        }
    }

    private static KeyStoreException readOnly() {
        return new KeyStoreException(
                "this key store takes only certificates for its own keys. Administrators manage keys with 'coseal key'.");
    }
}

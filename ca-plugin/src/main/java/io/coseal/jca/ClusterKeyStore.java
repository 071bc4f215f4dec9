package io.coseal.jca;

import static java.util.Objects.requireNonNull;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.Key;
import java.security.KeyStoreException;
import java.security.KeyStoreSpi;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A read-only view of a cluster's keys. It loads from the plugin's properties, with the PIN as the password. */
final class ClusterKeyStore extends KeyStoreSpi {
    private static final int LARGEST_SETTINGS = 1 << 20;

    /** The cluster keeps no certificates for outside CAs, but a key store gives public keys only through one. */
    private static final class BareKey extends Certificate {
        private final PublicKey key;

        BareKey(PublicKey key) {
            super("RawPublicKey");
            this.key = key;
        }

        @Override
        public PublicKey getPublicKey() {
            return key;
        }

        @Override
        public byte[] getEncoded() {
            return key.getEncoded();
        }

        @Override
        public void verify(PublicKey issuer) throws SignatureException {
            throw new SignatureException("a bare public key is not signed");
        }

        @Override
        public void verify(PublicKey issuer, String provider) throws SignatureException {
            verify(issuer);
        }

        @Override
        public String toString() {
            return key.getAlgorithm() + " public key";
        }
    }

    private @Nullable ClusterSession session;

    @Override
    public void engineLoad(InputStream settings, char[] pin) throws IOException {
        if (settings == null || pin == null) {
            throw new IOException("load this key store from the file that 'coseal plugin export' writes, with its PIN");
        }
        try {
            ClusterSession opened = new ClusterSession(
                    PluginSettings.from(PluginSettings.parse(settings.readNBytes(LARGEST_SETTINGS))),
                    new ConcurrentHashMap<>());
            opened.unlock(pin);
            opened.aliases();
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
        return find(alias).orElse(null);
    }

    @Override
    public @Nullable Certificate engineGetCertificate(String alias) {
        return find(alias).map(key -> new BareKey(key.publicKey())).orElse(null);
    }

    @Override
    public Certificate @Nullable [] engineGetCertificateChain(String alias) {
        return find(alias)
                .map(key -> new Certificate[] {new BareKey(key.publicKey())})
                .orElse(null);
    }

    @Override
    public @Nullable String engineGetCertificateAlias(Certificate certificate) {
        return ask(ClusterSession::aliases).stream()
                .filter(alias -> Bytes.of(certificate.getPublicKey().getEncoded())
                        .equals(ask(open -> open.key(alias)).record().publicKey()))
                .findFirst()
                .orElse(null);
    }

    /** A key's record has no date, and callers take null for a missing alias. */
    @Override
    public @Nullable Date engineGetCreationDate(String alias) {
        return find(alias).map(key -> Date.from(Instant.EPOCH)).orElse(null);
    }

    @Override
    public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain)
            throws KeyStoreException {
        throw readOnly();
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

    @Override
    public void engineStore(OutputStream stream, char[] password) throws IOException {
        throw new IOException(readOnly());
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
        return new KeyStoreException("this key store is read-only. Administrators manage keys with 'coseal key'.");
    }
}

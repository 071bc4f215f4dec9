package io.coseal.node.net;

import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Identity;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Security;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jsse.BCSSLEngine;
import org.bouncycastle.jsse.BCSSLParameters;
import org.bouncycastle.jsse.provider.BouncyCastleJsseProvider;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** TLS engines that accept only a post-quantum handshake, and only the pinned keys. */
final class Tls {
    private static final String[] GROUPS = {"X25519MLKEM768"};
    private static final String[] SIGNATURE_SCHEMES = {"mldsa65"};
    private static final Logger LIBRARY_LOG = Logger.getLogger("org.bouncycastle");

    static {
        // Last, so that the JDK's much faster AES-GCM carries the records.
        Security.addProvider(Algorithm.provider());
        LIBRARY_LOG.setLevel(java.util.logging.Level.SEVERE);
    }

    private final KeyManager[] keyManagers;

    Tls(Identity identity) {
        try {
            char[] noPassword = {};
            KeyStore store = KeyStore.getInstance("BKS", Algorithm.provider());
            store.load(null, null);
            store.setKeyEntry(
                    "identity", identity.keys().getPrivate(), noPassword, new X509Certificate[] {wrap(identity)});
            KeyManagerFactory factory = KeyManagerFactory.getInstance("PKIX", new BouncyCastleJsseProvider());
            factory.init(store, noPassword);
            keyManagers = factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("cannot prepare the TLS identity", e);
        }
    }

    /** A context serves one connection, so that no session is ever resumed without a new key exchange. */
    SSLContext context(List<PublicIdentity> accepted) {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3", new BouncyCastleJsseProvider());
            context.init(keyManagers, new TrustManager[] {new PinnedKeys(accepted)}, new SecureRandom());
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot set up TLS", e);
        }
    }

    SSLEngine engine(boolean client, List<PublicIdentity> accepted) {
        SSLEngine engine = context(accepted).createSSLEngine();
        engine.setUseClientMode(client);
        BCSSLParameters parameters = ((BCSSLEngine) engine).getParameters();
        parameters.setProtocols(new String[] {"TLSv1.3"});
        parameters.setCipherSuites(new String[] {"TLS_AES_256_GCM_SHA384"});
        parameters.setNamedGroups(GROUPS);
        parameters.setSignatureSchemes(SIGNATURE_SCHEMES);
        parameters.setNeedClientAuth(true);
        ((BCSSLEngine) engine).setParameters(parameters);
        return engine;
    }

    static Optional<PublicIdentity> holderOf(PublicKey key, List<PublicIdentity> accepted) {
        Bytes encoded = Bytes.of(key.getEncoded());
        return accepted.stream()
                .filter(peer -> peer.publicKey().equals(encoded))
                .findFirst();
    }

    /** TLS wants a certificate. Peers look only at its key. */
    private static X509Certificate wrap(Identity identity) throws OperatorCreationException, CertificateException {
        X500Name name = new X500Name("CN=" + identity.name());
        ContentSigner signer = new JcaContentSignerBuilder("ML-DSA-65")
                .setProvider(Algorithm.provider())
                .build(identity.keys().getPrivate());
        Date never = Date.from(Instant.parse("9999-12-31T23:59:59Z"));
        PublicKey key = identity.keys().getPublic();
        X509CertificateHolder certificate = new JcaX509v3CertificateBuilder(
                        name, BigInteger.ONE, Date.from(Instant.EPOCH), never, name, key)
                .build(signer);
        return new JcaX509CertificateConverter()
                .setProvider(Algorithm.provider())
                .getCertificate(certificate);
    }

    private record PinnedKeys(List<PublicIdentity> accepted) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            if (holderOf(chain[0].getPublicKey(), accepted).isEmpty()) {
                throw new CertificateException("the peer's key is not in the roster");
            }
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            checkClientTrusted(chain, authType);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}

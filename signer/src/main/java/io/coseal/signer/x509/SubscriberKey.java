package io.coseal.signer.x509;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.Passphrase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.ECGenParameterSpec;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.OutputEncryptor;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;
import org.bouncycastle.util.io.pem.PemObject;

/** A key for a certificate's holder, made on their own machine. */
public record SubscriberKey(KeyPair keys, String signatureAlgorithm) {
    public static final String TYPES =
            "ML-DSA-44, ML-DSA-65, ML-DSA-87, P-256, P-384, P-521, Ed25519, RSA-2048, RSA-3072 or RSA-4096";

    private static final int ITERATIONS = 600_000;

    public static SubscriberKey generate(String type) {
        String name = type.toUpperCase(Locale.ROOT);
        try {
            if (name.matches("P-(256|384|521)")) {
                KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", Algorithm.provider());
                generator.initialize(new ECGenParameterSpec(name));
                return new SubscriberKey(generator.generateKeyPair(), "SHA256withECDSA");
            } else if (name.matches("RSA(-(2048|3072|4096))?")) {
                KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA", Algorithm.provider());
                generator.initialize(name.equals("RSA") ? 3072 : Integer.parseInt(name.substring(4)));
                return new SubscriberKey(generator.generateKeyPair(), "SHA256withRSA");
            } else if (name.equals("ED25519")) {
                // The JDK's, as OpenSSL 3.0 does not read the PKCS#8 version that Bouncy Castle writes.
                return new SubscriberKey(KeyPairGenerator.getInstance("Ed25519").generateKeyPair(), name);
            } else if (name.matches("ML-DSA-(44|65|87)")) {
                return new SubscriberKey(
                        KeyPairGenerator.getInstance(name, Algorithm.provider()).generateKeyPair(), name);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        throw Problem.INVALID.because("'" + Text.brief(type) + "' is not a key type. Choose " + TYPES + ".");
    }

    /** A PKCS#10 request, in DER. */
    public Bytes request(X500Name subject) {
        try {
            ContentSigner signer = new JcaContentSignerBuilder(signatureAlgorithm)
                    .setProvider(Algorithm.provider())
                    .build(keys.getPrivate());
            return Bytes.of(new JcaPKCS10CertificationRequestBuilder(subject, keys.getPublic())
                    .build(signer)
                    .getEncoded());
        } catch (OperatorCreationException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** PKCS#8. */
    public byte[] toPem(Optional<Passphrase> passphrase) {
        try {
            OutputEncryptor encryptor = passphrase.isEmpty()
                    ? null
                    : new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                            .setPRF(PKCS8Generator.PRF_HMACSHA256)
                            .setIterationCount(ITERATIONS)
                            .setProvider(Algorithm.provider())
                            .setPassword(passphrase.get().chars())
                            .build();
            PemObject block = new JcaPKCS8Generator(keys.getPrivate(), encryptor).generate();
            return Pem.of(block.getType(), Bytes.of(block.getContent())).getBytes(UTF_8);
        } catch (OperatorCreationException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** @param chain its own certificate first */
    public byte[] toPkcs12(List<Bytes> chain, Passphrase passphrase) {
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            Certificate[] certificates = new Certificate[chain.size()];
            for (int i = 0; i < certificates.length; i++) {
                certificates[i] = factory.generateCertificate(
                        new ByteArrayInputStream(chain.get(i).toArray()));
            }
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("key", keys.getPrivate(), passphrase.chars(), certificates);
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            store.store(file, passphrase.chars());
            return file.toByteArray();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }
}

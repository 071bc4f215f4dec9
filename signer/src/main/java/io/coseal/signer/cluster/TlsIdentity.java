package io.coseal.signer.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.SubscriberKey;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.CertIOException;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * The service's TLS key and chain. Clients pin the first certificate, by way of the roster.
 *
 * @param key PKCS#8
 */
@FormatVersion(1)
public record TlsIdentity(Secret key, List<Bytes> chain) implements AutoCloseable {
    private static final byte[] PROBE = {1};

    /** Self-signed, since no client asks who issued it. */
    public static TlsIdentity generate(List<String> hosts, Instant now) {
        SubscriberKey made = SubscriberKey.generate("P-256");
        X500Name name = new X500Name("CN=Coseal signer service");
        GeneralName[] names = hosts.stream()
                .distinct()
                .map(host ->
                        new GeneralName(Names.isHostName(host) ? GeneralName.dNSName : GeneralName.iPAddress, host))
                .toArray(GeneralName[]::new);
        try {
            X509CertificateHolder certificate = new JcaX509v3CertificateBuilder(
                            name,
                            BigInteger.valueOf(now.toEpochMilli()),
                            Date.from(now.minus(Duration.ofDays(1))),
                            Date.from(now.plus(Duration.ofDays(36_525))),
                            name,
                            made.keys().getPublic())
                    .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
                    .build(new JcaContentSignerBuilder(made.signatureAlgorithm())
                            .setProvider(Algorithm.provider())
                            .build(made.keys().getPrivate()));
            return new TlsIdentity(
                    Secret.wrap(made.keys().getPrivate().getEncoded()), List.of(Certificates.encode(certificate)));
        } catch (OperatorCreationException | CertIOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** An operator's own, from two PEM files. */
    public static TlsIdentity of(byte[] keyFile, List<X509CertificateHolder> chain) {
        PrivateKey key = privateKeyIn(keyFile);
        try {
            String algorithm = key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA";
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            signature.update(PROBE);
            byte[] made = signature.sign();
            signature.initVerify(
                    new JcaPEMKeyConverter().getPublicKey(chain.get(0).getSubjectPublicKeyInfo()));
            signature.update(PROBE);
            if (signature.verify(made)) {
                return new TlsIdentity(
                        Secret.wrap(key.getEncoded()),
                        chain.stream().map(Certificates::encode).toList());
            }
        } catch (GeneralSecurityException | IOException e) {
            throw Problem.INVALID.because("the key and the first certificate must be one pair, of type RSA or EC", e);
        }
        throw Problem.INVALID.because("the first certificate is not for this key");
    }

    public Bytes certificate() {
        return chain.get(0);
    }

    void writeTo(Path keyFile, Path certificateFile) {
        DurableFiles.writeBytes(
                keyFile, Pem.of("PRIVATE KEY", Bytes.of(key.bytes())).getBytes(UTF_8));
        DurableFiles.writeBytes(
                certificateFile,
                chain.stream().map(Pem::certificate).collect(joining()).getBytes(UTF_8));
    }

    @Override
    public void close() {
        key.close();
    }

    private static PrivateKey privateKeyIn(byte[] file) {
        try (PEMParser parser = new PEMParser(new StringReader(Text.decode(file)))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                        instanceof PrivateKeyInfo info) {
                    return new JcaPEMKeyConverter().getPrivateKey(info);
                }
            }
        } catch (IOException | RuntimeException e) {
            throw Problem.INVALID.because("the key is damaged, or is neither RSA nor EC", e);
        }
        throw Problem.INVALID.because("give the key as PEM, with no passphrase");
    }
}

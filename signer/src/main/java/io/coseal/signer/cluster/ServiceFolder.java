package io.coseal.signer.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.ServerFolder;
import io.coseal.wire.x509.Names;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.CertIOException;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Where a service keeps everything. Replicas start from copies of one folder. */
public record ServiceFolder(Path path) implements ServerFolder {
    /**
     * @param apiPort TLS, for callers in the roster
     * @param publicPort plain HTTP, for CRLs, OCSP and CA certificates, which are signed
     * @param metricsPort plain HTTP; with one, the other ports serve no metrics
     * @param publicUrl how relying parties reach the public port; it goes into certificates
     * @param database a PostgreSQL JDBC URL; without one, SQLite in this folder
     * @param profiles the file of profiles, relative to this folder
     */
    @FormatVersion(1)
    public record Settings(
            String listenHost,
            int apiPort,
            int publicPort,
            String publicUrl,
            Optional<String> database,
            String profiles,
            Optional<String> keyFile,
            Optional<Integer> metricsPort) {
        public Settings {
            if (metricsPort
                    .filter(port -> port < 1 || port > 65535 || port == apiPort || port == publicPort)
                    .isPresent()) {
                throw Problem.INVALID.because(
                        "the metrics port is from 1 to 65535, and is neither the API's nor the public one");
            }
        }
    }

    /** Writes the settings and a TLS key, and gives that key's certificate. */
    public Bytes create(Settings settings, String host, Instant now) {
        DurableFiles.write(settingsFile(), settings);
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair keys = generator.generateKeyPair();
            X500Name name = new X500Name("CN=Coseal signer service");

            Date start = Date.from(now.minus(Duration.ofDays(1)));
            Date end = Date.from(now.plus(Duration.ofDays(36_525)));
            BigInteger serial = BigInteger.valueOf(now.toEpochMilli());
            int kind = Names.isHostName(host) ? GeneralName.dNSName : GeneralName.iPAddress;
            Bytes certificate = Certificates.encode(new JcaX509v3CertificateBuilder(
                            name, serial, start, end, name, keys.getPublic())
                    .addExtension(
                            Extension.subjectAlternativeName, false, new GeneralNames(new GeneralName(kind, host)))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
            String key = Pem.of("PRIVATE KEY", Bytes.of(keys.getPrivate().getEncoded()));
            DurableFiles.writeBytes(tlsKey(), key.getBytes(UTF_8));
            DurableFiles.writeBytes(
                    tlsCertificate(), Pem.certificate(certificate).getBytes(UTF_8));
            return certificate;
        } catch (GeneralSecurityException | OperatorCreationException | CertIOException e) {
            throw new IllegalStateException(e);
        }
    }

    public Settings settings() {
        return DurableFiles.read(settingsFile(), Settings.class);
    }

    public Path settingsFile() {
        return path.resolve("service.json");
    }

    public Path lastGoodProfiles() {
        return path.resolve("profiles.last-good.json");
    }

    public Path tlsCertificate() {
        return path.resolve("tls-certificate.pem");
    }

    public Path tlsKey() {
        return path.resolve("tls-key.pem");
    }

    @Override
    public Optional<String> keyFile() {
        return settings().keyFile;
    }

    @Override
    public void setKeyFile(Optional<String> keyFile) {
        update(settings().database, keyFile);
    }

    public void setDatabase(String url) {
        update(Optional.of(url), keyFile());
    }

    private void update(Optional<String> database, Optional<String> keyFile) {
        Settings old = settings();
        Settings next = new Settings(
                old.listenHost,
                old.apiPort,
                old.publicPort,
                old.publicUrl,
                database,
                old.profiles,
                keyFile,
                old.metricsPort);
        DurableFiles.write(settingsFile(), next);
    }
}

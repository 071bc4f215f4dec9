package io.coseal.system;

import com.keyfactor.util.keys.token.CryptoToken;
import com.keyfactor.util.keys.token.KeyGenParams;
import io.coseal.ejbca.CosealCryptoToken;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Security;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Properties;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.cert.ocsp.BasicOCSPResp;
import org.bouncycastle.cert.ocsp.BasicOCSPRespBuilder;
import org.bouncycastle.cert.ocsp.CertificateID;
import org.bouncycastle.cert.ocsp.CertificateStatus;
import org.bouncycastle.cert.ocsp.OCSPRespBuilder;
import org.bouncycastle.cert.ocsp.RespID;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.bc.BcDigestCalculatorProvider;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Plays EJBCA's calls, in a JVM that has only the plugin's jar, the token's interface and one Bouncy Castle. */
final class HostCa {
    private HostCa() {}

    /** Takes the properties file, the PIN, an alias, and a folder for what it signs. */
    public static void main(String[] arguments) throws Exception {
        Path settings = Path.of(arguments[0]);
        char[] pin = arguments[1].toCharArray();
        String alias = arguments[2];
        Security.addProvider(new BouncyCastleProvider());
        Properties properties = new Properties();
        properties.load(Files.newBufferedReader(settings));
        CryptoToken token = new CosealCryptoToken();
        token.init(properties, null, -1);
        token.init(properties, null, 7);
        token.activate(pin);
        System.out.println("before: " + token.isAliasUsed(alias));
        token.generateKeyPair(KeyGenParams.builder("ML-DSA-44").build(), alias);
        token.testKeyPair(alias);

        // As after a restart, and after the admin pages have dropped the properties.
        byte[] stored = token.getTokenData();
        token = new CosealCryptoToken();
        token.init(new Properties(), stored, 7);
        token.activate(pin);
        token.testKeyPair(alias, token.getPublicKey(alias), token.getPrivateKey(alias));
        System.out.printf(
                "after: %s %s %s %s %s%n",
                token.getAliases().contains(alias),
                token.doesPrivateKeyExist(alias),
                token.getKeyUsagesFromPrivateKey(alias),
                token.getPublicKey(alias) instanceof org.bouncycastle.jcajce.interfaces.MLDSAKey,
                token.getEncProviderName());
        System.out.println(Security.getProvider("BC"));

        KeyStore store = KeyStore.getInstance("Coseal");
        store.load(Files.newInputStream(settings), pin);
        ContentSigner byToken = new JcaContentSignerBuilder("ML-DSA-44")
                .setProvider(token.getSignProviderName())
                .build(token.getPrivateKey(alias));
        ContentSigner byProvider = new JcaContentSignerBuilder("ML-DSA-44")
                .setProvider("Coseal")
                .build((PrivateKey) store.getKey(alias, null));
        X509CertificateHolder ca = certificate(
                        "CN=Host CA,O=Example", store.getCertificate(alias).getPublicKey(), 1)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                .build(byToken);
        Files.write(Path.of(arguments[3], "ca"), ca.getEncoded());
        issue(ca, byToken, 2, Path.of(arguments[3], "token").toString());
        issue(ca, byProvider, 3, Path.of(arguments[3], "provider").toString());
    }

    private static void issue(X509CertificateHolder ca, ContentSigner signer, int serial, String prefix)
            throws Exception {
        X509CertificateHolder leaf = certificate(
                        "CN=www.example.com",
                        KeyPairGenerator.getInstance("Ed25519")
                                .generateKeyPair()
                                .getPublic(),
                        serial)
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                .build(signer);
        X509CRLHolder crl = new X509v2CRLBuilder(ca.getSubject(), new Date())
                .setNextUpdate(ca.getNotAfter())
                .addCRLEntry(leaf.getSerialNumber(), new Date(), CRLReason.superseded)
                .addExtension(Extension.cRLNumber, false, new CRLNumber(leaf.getSerialNumber()))
                .build(signer);
        CertificateID id = new CertificateID(
                new BcDigestCalculatorProvider().get(CertificateID.HASH_SHA1), ca, leaf.getSerialNumber());
        BasicOCSPResp response = new BasicOCSPRespBuilder(new RespID(ca.getSubject()))
                .addResponse(id, CertificateStatus.GOOD)
                .build(signer, new X509CertificateHolder[] {ca}, new Date());
        Files.write(Path.of(prefix + "-leaf"), leaf.getEncoded());
        Files.write(Path.of(prefix + "-crl"), crl.getEncoded());
        Files.write(
                Path.of(prefix + "-ocsp"),
                new OCSPRespBuilder()
                        .build(OCSPRespBuilder.SUCCESSFUL, response)
                        .getEncoded());
    }

    private static X509v3CertificateBuilder certificate(String subject, PublicKey key, int serial) {
        return new JcaX509v3CertificateBuilder(
                new X500Name("CN=Host CA,O=Example"),
                BigInteger.valueOf(serial),
                new Date(),
                Date.from(Instant.now().plus(Duration.ofDays(9))),
                new X500Name(subject),
                key);
    }
}

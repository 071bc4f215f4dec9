package io.coseal.signer.x509;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.nio.charset.Charset;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CertificateRequestsTest {
    private static final KeyPair EC = keys("EC", 256);
    private static final Bytes DER = request(EC, "SHA256withECDSA", "www.example.com");
    private static final String PEM = Pem.of("CERTIFICATE REQUEST", DER);

    static Stream<byte[]> asPeopleSaveThem() {
        Stream<String> texts = Stream.of(
                PEM,
                PEM.replace("CERTIFICATE", "NEW CERTIFICATE"),
                DER.toString(),
                PEM.replaceAll("-----.*", ""),
                PEM.replace("\n", "\r\n"),
                PEM.replace("\n", "\r"),
                PEM.replace("\n", " "),
                PEM.replace("\n", "\\n"),
                PEM.indent(4),
                PEM.replaceAll("(?m)^", "> "),
                "0 problems. Grüße:\n" + PEM + "-- \nJo",
                Pem.of("PRIVATE KEY", Bytes.of(EC.getPrivate().getEncoded())) + PEM,
                "\ufeff" + PEM,
                "\ufeff" + DER);
        return Stream.concat(
                Stream.of(DER.toArray()),
                texts.flatMap(text -> Stream.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE")
                        .map(charset -> text.getBytes(Charset.forName(charset)))));
    }

    static Stream<Arguments> refused() {
        byte[] flipped = DER.toArray();
        flipped[flipped.length - 1] ^= 1;
        return Stream.of(
                arguments("self-signature", flipped),
                arguments("version field is 1", withField(0, new ASN1Integer(1))),
                arguments(
                        "draft Dilithium",
                        withField(
                                2,
                                new SubjectPublicKeyInfo(
                                        new AlgorithmIdentifier(new ASN1ObjectIdentifier("1.3.6.1.4.1.2.267.7.6.5")),
                                        new byte[1952]))),
                arguments(
                        "has 1024 bits",
                        request(keys("RSA", 1024), "SHA256withRSA", "a.example").toArray()),
                arguments("SHA-1", request(EC, "SHA1withECDSA", "a.example").toArray()),
                arguments(
                        "SHA-1",
                        request(keys("RSA", 2048), "SHA1withRSAandMGF1", "a.example")
                                .toArray()),
                arguments(
                        "'a!b.example' is not a valid DNS name",
                        request(EC, "SHA256withECDSA", "a!b.example").toArray()),
                arguments(
                        "'a\\u000a.example' is not a valid DNS name",
                        request(EC, "SHA256withECDSA", "a\n.example").toArray()),
                arguments("holds a private key", EC.getPrivate().getEncoded()),
                arguments("holds a public key", EC.getPublic().getEncoded()),
                arguments("is empty", new byte[0]),
                arguments("not PEM, DER or base64", "Dear CA, please!".getBytes(UTF_8)),
                arguments("cut short", (PEM.substring(40) + PEM).getBytes(UTF_8)),
                arguments("cut short", PEM.substring(0, 200).getBytes(UTF_8)),
                arguments("damaged or unknown", Arrays.copyOf(DER.toArray(), 200)),
                arguments(
                        "2 requests",
                        (PEM + Pem.of("CERTIFICATE REQUEST", request(EC, "SHA256withECDSA", "b.example")))
                                .getBytes(UTF_8)),
                arguments("damaged or unknown", HexFormat.of().parseHex("3080".repeat(100_000))));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("asPeopleSaveThem")
    void everySavedFormReadsTheSame(byte[] file) {
        assertThat(CertificateRequests.extract(file)).isEqualTo(DER);
        assertThat(CertificateRequests.read(file).names())
                .containsExactly(new GeneralName(GeneralName.dNSName, "www.example.com"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("refused")
    void aRefusalNamesItsCause(String cause, byte[] file) {
        assertThatThrownBy(() -> CertificateRequests.read(file))
                .isInstanceOf(CosealException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aMutatedRequestIsRefusedAndNeverCrashesTheReader() {
        Random random = new Random(3);
        Applicant original = CertificateRequests.read(DER.toArray());
        for (int i = 0; i < 3000; i++) {
            byte[] mutant = DER.toArray();
            mutant[random.nextInt(mutant.length)] ^= (byte) (1 << random.nextInt(8));
            assertThat(catchThrowable(
                            () -> assertThat(CertificateRequests.read(mutant)).isEqualTo(original)))
                    .matches(thrown -> thrown == null || thrown instanceof CosealException);
        }
    }

    private static byte[] withField(int index, ASN1Encodable value) {
        ASN1Encodable[] parts = ASN1Sequence.getInstance(DER.toArray()).toArray();
        ASN1Encodable[] fields = ASN1Sequence.getInstance(parts[0]).toArray();
        fields[index] = value;
        parts[0] = new DERSequence(fields);
        return Der.encode(new DERSequence(parts));
    }

    private static Bytes request(KeyPair keys, String algorithm, String host) {
        try {
            return Bytes.of(new JcaPKCS10CertificationRequestBuilder(Names.parse("CN=Jo"), keys.getPublic())
                    .addAttribute(
                            PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
                            new Extensions(Certificates.extension(
                                    Extension.subjectAlternativeName,
                                    false,
                                    new GeneralNames(new GeneralName(GeneralName.dNSName, host)))))
                    .build(new JcaContentSignerBuilder(algorithm)
                            .setProvider(Algorithm.provider())
                            .build(keys.getPrivate()))
                    .getEncoded());
        } catch (IOException | OperatorCreationException e) {
            throw new AssertionError(e);
        }
    }

    private static KeyPair keys(String algorithm, int bits) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
            generator.initialize(bits);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }
}

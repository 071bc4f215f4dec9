package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.ALGORITHM;
import static io.coseal.node.policy.Samples.KEY;
import static io.coseal.node.policy.Samples.NARROW;
import static io.coseal.node.policy.Samples.crl;
import static io.coseal.node.policy.Samples.draft;
import static io.coseal.node.policy.Samples.edit;
import static io.coseal.node.policy.Samples.extension;
import static io.coseal.node.policy.Samples.generalizedDay;
import static io.coseal.node.policy.Samples.hex;
import static io.coseal.node.policy.Samples.names;
import static io.coseal.node.policy.Samples.ocsp;
import static io.coseal.node.policy.Samples.replace;
import static io.coseal.node.policy.Samples.request;
import static io.coseal.node.policy.Samples.rsa;
import static io.coseal.node.policy.Samples.sequence;
import static io.coseal.node.policy.Samples.singleResponse;
import static io.coseal.node.policy.Samples.text;
import static io.coseal.node.policy.Samples.uri;
import static io.coseal.node.policy.Samples.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.DerHeader;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Mutated DER is admitted or refused. The JDK, whose parser is not Bouncy Castle's, reads whatever is admitted. */
class PolicyFuzzTest {
    private static final int MUTANTS = 3000;
    private static final int SHA1_LENGTH = 20;
    private static final byte[] TAGS =
            hex("01 02 03 04 05 06 0a 0c 13 14 16 17 18 1c 1e 1f 24 30 31 80 81 82 86 87 88 a0 a1 a3 a4");

    private static final Policy POLICY = edit(NARROW, "\"signaturesPerMinute\":6000", "\"signaturesPerMinute\":1000000")
            .with(new Restrictions(
                    new ExcludedNames(
                            List.of("secret.example.com"),
                            List.of("10.9.0.0/16"),
                            List.of("ceo@example.com"),
                            List.of(),
                            List.of("OU=Board")),
                    List.of("*"),
                    List.of("*"),
                    false,
                    false,
                    true));

    static Stream<Arguments> seeds() {
        byte[] url = text(0x86, "http://example.com/a");
        byte[] point = sequence(value(0xa0, value(0xa0, url)));
        Draft full = names(
                        draft().set(tbs -> tbs.setSerialNumber(new ASN1Integer(77)))
                                .set(tbs -> tbs.setSubjectPublicKeyInfo(rsa(2048))),
                        new GeneralName(GeneralName.dNSName, "a.example.com"),
                        new GeneralName(GeneralName.iPAddress, "10.0.0.1"),
                        new GeneralName(GeneralName.rfc822Name, "jo@example.com"),
                        uri("https://example.com/"),
                        new GeneralName(Names.parse("CN=Jo Doe")))
                .with(Extension.basicConstraints, new BasicConstraints(false))
                .with(Extension.cRLDistributionPoints, Der.parse(sequence(point)))
                .with(Extension.certificatePolicies, Der.parse(sequence(sequence(hex("06022a03")))));
        return Stream.of(
                arguments("certificate", full.encode()),
                arguments("CRL", crl(extension(Extension.issuingDistributionPoint, point))),
                arguments(
                        "OCSP response",
                        ocsp(
                                singleResponse(),
                                replace(singleResponse(), 1, value(0xa1, generalizedDay(0), hex("a0030a0101"))))),
                arguments("request", request()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("seeds")
    void aMutantIsAdmittedOrRefused(String kind, byte[] seed) {
        PolicyCheck check = new PolicyCheck(KEY, POLICY, Clock.systemUTC());
        boolean approved = check.admit(PolicyCheck.parse(seed, Bytes.EMPTY), true, PolicyCheck.Role.REQUESTER)
                instanceof ToBeSigned.Request;
        Random random = new Random(14);
        int admitted = 0;
        for (int i = 0; i < MUTANTS; i++) {
            byte[] mutant = mutate(seed, random);
            Throwable thrown = catchThrowable(() -> readWithTheJdk(
                    check.admit(PolicyCheck.parse(mutant, Bytes.EMPTY), approved, PolicyCheck.Role.REQUESTER), mutant));
            if (thrown == null) {
                admitted++;
            } else {
                assertThat(thrown)
                        .as(() -> HexFormat.of().formatHex(mutant))
                        .isInstanceOf(CosealException.class)
                        .hasMessageStartingWith("policy rule");
            }
        }
        assertThat(admitted).as("mutants that got through every check").isBetween(1, MUTANTS / 2);
    }

    private static void readWithTheJdk(ToBeSigned parsed, byte[] message) throws GeneralSecurityException {
        InputStream signed =
                new ByteArrayInputStream(sequence(message, Der.encode(ALGORITHM.identifier()), hex("03020000")));
        CertificateFactory jdk = CertificateFactory.getInstance("X.509", "SUN");
        if (parsed instanceof ToBeSigned.Cert ours) {
            X509Certificate theirs = (X509Certificate) jdk.generateCertificate(signed);
            assertThat(theirs.getBasicConstraints()).isEqualTo(-1);
            assertThat(theirs.getNotAfter()).isEqualTo(ours.tbs().getEndDate().getDate());
            assertThat(Stream.ofNullable(theirs.getSubjectAlternativeNames())
                            .flatMap(all -> all.stream())
                            .map(name -> name.get(0))
                            .toList())
                    .isEqualTo(ours.alternativeNames().stream()
                            .map(GeneralName::getTagNo)
                            .toList());
        } else if (parsed instanceof ToBeSigned.Crl ours) {
            X509CRL theirs = (X509CRL) jdk.generateCRL(signed);
            assertThat(ours.entries().stream())
                    .allMatch(entry -> theirs.getRevokedCertificate(
                                    entry.getUserCertificate().getValue())
                            != null);
        }
    }

    /** Changes one value, at any depth, and mostly keeps the lengths around it right. */
    private static byte[] mutate(byte[] encoded, Random random) {
        byte[] contents = Arrays.copyOfRange(
                encoded, DerHeader.at(encoded, 0, encoded.length).contents(), encoded.length);
        List<byte[]> members = membersOf(encoded[0], contents);
        if (members.isEmpty() || random.nextInt(8) == 0) {
            return spoil(encoded, contents, random);
        }
        int chosen = random.nextInt(members.size());
        switch (random.nextInt(20)) {
            case 0 -> members.remove(chosen);
            case 1 -> members.add(chosen, members.get(chosen));
            case 2 -> Collections.shuffle(members, random);
            default -> members.set(chosen, mutate(members.get(chosen), random));
        }
        return value(encoded[0], members.toArray(byte[][]::new));
    }

    private static byte[] spoil(byte[] encoded, byte[] contents, Random random) {
        byte[] changed = encoded.clone();
        changed[random.nextInt(changed.length)] ^= (byte) (1 << random.nextInt(8));
        return switch (random.nextInt(8)) {
            case 0 -> value(TAGS[random.nextInt(TAGS.length)], contents);
            case 1 -> value(encoded[0], Arrays.copyOf(contents, random.nextInt(contents.length + 3)));
            case 2 ->
                org.bouncycastle.util.Arrays.concatenate(new byte[] {encoded[0], (byte) 0x80}, contents, new byte[2]);
            case 3 -> value(TAGS[random.nextInt(TAGS.length)], encoded);
            case 4 -> Arrays.copyOf(encoded, random.nextInt(encoded.length));
            default -> changed;
        };
    }

    /** An extension's value counts as a member of the octet string around it. */
    private static List<byte[]> membersOf(byte tag, byte[] contents) {
        List<byte[]> members = new ArrayList<>();
        boolean wraps = tag == BERTags.OCTET_STRING
                && contents.length > 2
                && contents[1] == contents.length - 2
                && contents.length != SHA1_LENGTH;
        for (int at = 0; (wraps || (tag & BERTags.CONSTRUCTED) != 0) && at < contents.length; ) {
            DerHeader member = DerHeader.at(contents, at, contents.length);
            members.add(member.copy(contents));
            at = member.end();
        }
        return members;
    }
}

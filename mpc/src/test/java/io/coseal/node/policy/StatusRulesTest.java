package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.CRL_EXTENSIONS;
import static io.coseal.node.policy.Samples.ENTRIES;
import static io.coseal.node.policy.Samples.OPEN;
import static io.coseal.node.policy.Samples.assertAdmitted;
import static io.coseal.node.policy.Samples.assertRefused;
import static io.coseal.node.policy.Samples.certId;
import static io.coseal.node.policy.Samples.crl;
import static io.coseal.node.policy.Samples.crlOf;
import static io.coseal.node.policy.Samples.edit;
import static io.coseal.node.policy.Samples.entry;
import static io.coseal.node.policy.Samples.extension;
import static io.coseal.node.policy.Samples.generalizedDay;
import static io.coseal.node.policy.Samples.hex;
import static io.coseal.node.policy.Samples.keyHash;
import static io.coseal.node.policy.Samples.ocsp;
import static io.coseal.node.policy.Samples.replace;
import static io.coseal.node.policy.Samples.sequence;
import static io.coseal.node.policy.Samples.singleResponse;
import static io.coseal.node.policy.Samples.text;
import static io.coseal.node.policy.Samples.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.oiw.OIWObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StatusRulesTest {
    private static final byte[] POINT =
            value(0xa0, value(0xa0, text(0x86, "http://example.com/crl?issuer=CN=Test CA")));

    @Test
    void anIndirectCrlIsRefusedByItsFlagOrByAnEntryThatNamesAnIssuer() {
        assertAdmitted(OPEN, crl(extension(Extension.issuingDistributionPoint, sequence(POINT))));
        assertRefused(
                OPEN,
                crl(extension(Extension.issuingDistributionPoint, sequence(POINT, hex("8401ff")))),
                "format",
                "indirect");
        byte[] other = sequence(value(0xa4, Der.encode(Names.parse("CN=Other"))));
        assertRefused(
                OPEN,
                replace(crl(), ENTRIES, sequence(entry(), entry(extension(Extension.certificateIssuer, other)))),
                "format",
                "another issuer");
    }

    @Test
    void soundCrlsPass() {
        assertAdmitted(OPEN, edit(crl(), fields -> fields.remove(ENTRIES)));
        assertAdmitted(
                OPEN,
                crl(
                        extension(Extension.deltaCRLIndicator, hex("0214" + "01".repeat(20))),
                        extension(Extension.issuingDistributionPoint, hex("30038101ff"))));
        assertAdmitted(
                OPEN,
                crlOf(entry(
                        extension(Extension.reasonCode, hex("0a010a")),
                        extension(Extension.invalidityDate, generalizedDay(-1)))));
        assertAdmitted(OPEN, crlOf(entry(extension(Extension.reasonCode, hex("0a0100")))));
    }

    static Stream<Arguments> malformedCrls() {
        byte[] date = Der.encode(Draft.day(0));
        byte[] entry = entry();
        byte[] reason = extension(Extension.reasonCode, hex("0a0101"));
        byte[] small = edit(crl(), fields -> fields.remove(ENTRIES));
        byte[] contents = Arrays.copyOfRange(small, small[1] < 0 ? 3 : 2, small.length);
        return Stream.of(
                arguments(
                        "a long form of the whole length",
                        org.bouncycastle.util.Arrays.concatenate(
                                hex("308200%02x".formatted(contents.length)), contents)),
                arguments(
                        "no whole length",
                        org.bouncycastle.util.Arrays.concatenate(hex("3080"), contents, hex("0000"))),
                arguments("bytes after it", Arrays.copyOf(small, small.length + 2)),
                arguments(
                        "a long form of the list's length",
                        replace(crl(), ENTRIES, org.bouncycastle.util.Arrays.concatenate(hex("308114"), entry))),
                arguments(
                        "a list with no length",
                        replace(
                                crl(),
                                ENTRIES,
                                org.bouncycastle.util.Arrays.concatenate(hex("3080"), entry, hex("0000")))),
                arguments("an empty list", replace(crl(), ENTRIES, hex("3000"))),
                arguments("two lists", edit(crl(), fields -> fields.add(ENTRIES, fields.get(ENTRIES)))),
                arguments("the list last", edit(crl(), fields -> fields.add(fields.remove(ENTRIES)))),
                arguments("the list before nextUpdate", edit(crl(), fields -> fields.add(4, fields.remove(ENTRIES)))),
                arguments("a stray field", edit(crl(), fields -> fields.add(hex("0500")))),
                arguments("another tag on the extensions", edit(crl(), fields -> fields.get(CRL_EXTENSIONS)[0]++)),
                arguments("an empty part of the issuer", replace(crl(), 2, hex("30023100"))),
                arguments("thisUpdate as GeneralizedTime", replace(crl(), 3, generalizedDay(0))),
                arguments("nextUpdate as GeneralizedTime", replace(crl(), 4, generalizedDay(1))),
                arguments("a long form of a serial's length", crlOf(sequence(hex("02810105"), date))),
                arguments("an entry that runs past the list", crlOf(Arrays.copyOf(entry, entry.length - 1))),
                arguments("an entry with no date", crlOf(sequence(hex("020105")))),
                arguments("a date with no seconds", crlOf(sequence(hex("020105"), text(0x17, "2501010000Z")))),
                arguments("a stray field in an entry", crlOf(sequence(hex("020105"), date, hex("0500")))),
                arguments("no extension in an entry's list", crlOf(sequence(hex("020105"), date, hex("3000")))),
                arguments("a reason twice", crlOf(entry(reason, reason))),
                arguments(
                        "critical written as false",
                        crlOf(entry(edit(reason, fields -> fields.add(1, hex("010100")))))),
                arguments("a reason in BER", crlOf(entry(extension(Extension.reasonCode, hex("0a810101"))))),
                arguments("reason 7", crlOf(entry(extension(Extension.reasonCode, hex("0a0107"))))),
                arguments("reason 11", crlOf(entry(extension(Extension.reasonCode, hex("0a010b"))))),
                arguments(
                        "a local invalidity date",
                        crlOf(entry(extension(Extension.invalidityDate, text(0x18, "20250101000000"))))),
                arguments("a negative number", crl(extension(Extension.deltaCRLIndicator, hex("0201ff")))),
                arguments(
                        "a number of 21 octets",
                        crl(extension(Extension.deltaCRLIndicator, hex("0215" + "01".repeat(21))))),
                arguments("no number", edit(crl(), fields -> fields.remove(CRL_EXTENSIONS))),
                arguments(
                        "an unknown extension in BER",
                        crl(extension(new ASN1ObjectIdentifier("1.2.3"), hex("30800000")))),
                arguments(
                        "indirect, then not",
                        crl(extension(Extension.issuingDistributionPoint, sequence(POINT, hex("8401ff840100"))))),
                arguments(
                        "an empty distribution point", crl(extension(Extension.issuingDistributionPoint, hex("3000")))),
                arguments("another algorithm", replace(crl(), 1, Der.encode(Algorithm.ML_DSA_44.identifier()))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("malformedCrls")
    void aCrlIsStrictDerThroughout(String what, byte[] crl) {
        assertRefused(OPEN, crl, "format");
    }

    @Test
    void aCrlHasANearEnd() {
        assertRefused(OPEN, edit(crl(), fields -> fields.remove(4)), "longestStatusDays", "when the next is due");
        assertAdmitted(OPEN, replace(crl(), 4, Der.encode(Draft.day(30))));
        assertRefused(OPEN, replace(crl(), 4, Der.encode(Draft.day(31))), "longestStatusDays", "30 days");
        assertRefused(OPEN, replace(crl(), 4, Der.encode(Draft.day(-1))), "longestStatusDays", "ends before");
    }

    @Test
    void onlyUnknownMayBeSaidOfAnotherCasCertificate() {
        byte[] foreign = replace(singleResponse(), 0, certId(OIWObjectIdentifiers.idSHA1, new byte[20]));
        assertAdmitted(OPEN, ocsp(replace(foreign, 1, hex("8200"))));
        assertRefused(OPEN, ocsp(singleResponse(), foreign), "issuer", "another CA's");
        assertRefused(OPEN, ocsp(replace(foreign, 1, value(0xa1, generalizedDay(0)))), "issuer", "another CA's");
        assertAdmitted(
                OPEN, ocsp(replace(singleResponse(), 0, certId(NISTObjectIdentifiers.id_sha256, keyHash("SHA-256")))));
        assertRefused(
                OPEN, ocsp(replace(singleResponse(), 0, certId(PKCSObjectIdentifiers.md5, keyHash("MD5")))), "issuer");
    }

    @Test
    void aResponderByNameIsTheCa() {
        byte[] response = ocsp(singleResponse());
        assertAdmitted(OPEN, replace(response, 0, value(0xa1, Der.encode(Names.parse(Draft.ISSUER)))));
        assertRefused(OPEN, replace(response, 0, value(0xa1, Der.encode(Names.parse("CN=Other")))), "issuer");
        assertRefused(OPEN, replace(response, 0, hex("a10430023100")), "format");
    }

    @Test
    void onlyGoodNeedsAnEndAndOnlyWherePolicySaysSo() {
        byte[] endless = edit(singleResponse(), fields -> fields.remove(3));
        assertRefused(OPEN, ocsp(endless), "openEndedOcsp");
        assertAdmitted(Policy.forOutsideCa(Draft.ISSUER, "ejbca"), ocsp(endless));
        assertAdmitted(OPEN, ocsp(replace(endless, 1, value(0xa1, generalizedDay(-9), hex("a0030a0101")))));
        assertRefused(OPEN, ocsp(replace(singleResponse(), 3, value(0xa0, generalizedDay(31)))), "longestStatusDays");
    }

    @Test
    void aResponseIsStrictDerButMayEchoAnyNonce() {
        byte[] sound = ocsp(singleResponse());
        byte[] local = text(0x18, "20250101000000");
        byte[] ber = value(0xa1, sequence(extension(new ASN1ObjectIdentifier("1.2.3"), hex("30800000"))));
        assertAdmitted(
                OPEN,
                edit(
                        sound,
                        fields -> fields.add(value(
                                0xa1, sequence(extension(OCSPObjectIdentifiers.id_pkix_ocsp_nonce, hex("ffff")))))));
        assertThat(List.of(
                        ocsp(),
                        replace(sound, 1, local),
                        edit(sound, fields -> fields.add(ber)),
                        ocsp(edit(singleResponse(), fields -> fields.add(ber))),
                        ocsp(replace(singleResponse(), 1, hex("800100"))),
                        ocsp(replace(singleResponse(), 1, value(0xa1, local))),
                        ocsp(replace(singleResponse(), 1, value(0xa1, generalizedDay(0), hex("a0030a0107")))),
                        ocsp(replace(singleResponse(), 2, local)),
                        ocsp(replace(singleResponse(), 3, value(0xa0, local))),
                        ocsp(replace(
                                singleResponse(),
                                0,
                                edit(
                                        certId(OIWObjectIdentifiers.idSHA1, keyHash("SHA-1")),
                                        fields -> fields.add(hex("0500")))))))
                .allSatisfy(response -> assertRefused(OPEN, response, "format"));
    }
}

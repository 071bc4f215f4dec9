package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.NARROW;
import static io.coseal.node.policy.Samples.OPEN;
import static io.coseal.node.policy.Samples.SUBJECT;
import static io.coseal.node.policy.Samples.assertAdmitted;
import static io.coseal.node.policy.Samples.assertRefused;
import static io.coseal.node.policy.Samples.certificateWith;
import static io.coseal.node.policy.Samples.client;
import static io.coseal.node.policy.Samples.commonName;
import static io.coseal.node.policy.Samples.draft;
import static io.coseal.node.policy.Samples.edit;
import static io.coseal.node.policy.Samples.hex;
import static io.coseal.node.policy.Samples.names;
import static io.coseal.node.policy.Samples.rdn;
import static io.coseal.node.policy.Samples.replace;
import static io.coseal.node.policy.Samples.sequence;
import static io.coseal.node.policy.Samples.text;
import static io.coseal.node.policy.Samples.uri;
import static io.coseal.node.policy.Samples.value;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.Names;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "unambiguous names": a name is signed only if every way to read it is permitted. */
class NameRulesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "bank\u3002org",
                "bank\uff0eorg",
                "bank\uff61org",
                "bank\u2024org",
                "intranet.",
                "intranet\u3002",
                ".intranet",
                "\u00a0bank.org\u00a0",
                "bank.org\u200b",
                "bank.org/.example.com",
                "bank.org#.example.com",
                "bank.org\uff0f.example.com",
                "a..example.com",
                "www.exampl\uff45.com",
                "www.example.com..",
                "jo\uff20bank.org",
                "jo@bank.org",
                "other@partner.org",
                "a@b@example.com",
                "j\u00f6@example.com",
                "010.0.0.1",
                "10.1",
                "0xa.0.0.1",
                "10.0.0.1.",
                "\uff18.8.8.8",
                "\uff11\uff10.0.0.1",
                "[::1]",
                "::1%lo",
                "::1",
                "11.0.0.0",
                "Jo\u0007"
            })
    void aCommonNameThatSomeClientReadsAsAForbiddenNameIsRefusedInAnyCertificate(String name) {
        assertRefused(NARROW, commonName(client().name(GeneralName.dNSName, "example.com"), name), "permittedNames");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Jo Doe",
                "J. R. Doe Jr.",
                "J\u00f6rg",
                "J.\u00a0Doe",
                "\u5c71\u7530\u3000\u592a\u90ce",
                "\u5c71\u7530\u592a\u90ce",
                "12345",
                "00:11:22:33:44:55",
                "system:node:a",
                "@jo",
                "jo@",
                "",
                "example.com",
                "WWW.Example.COM.",
                "*.example.com",
                "a_b.example.com",
                "b\u00fccher.example.com",
                "10.0.0.1",
                "jo@a.example.com",
                "JO@partner.org"
            })
    void peoplesNamesAndPermittedNamesPass(String name) {
        assertAdmitted(NARROW, commonName(client(), name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"john.doe", "J.M\u00fcller", "1.2", "a@b@c", "bank\u3002org", "2130706433"})
    void whereEveryNameIsPermittedSoIsEveryReading(String name) {
        assertAdmitted(OPEN, commonName(draft(), name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"intranet", "intra\u00adnet", "\u2003intranet\u00a0", "*", "2130706433"})
    void aSingleWordIsAHostOnlyInAServerCertificateWithNoDnsName(String name) {
        assertRefused(NARROW, commonName(draft(), name), "permittedNames");
        assertRefused(NARROW, commonName(draft().name(GeneralName.iPAddress, "10.0.0.1"), name), "permittedNames");
        assertRefused(
                edit(NARROW, "codeSigning", "any"),
                commonName(draft().without(Extension.extendedKeyUsage), name),
                "permittedNames");
        assertAdmitted(NARROW, commonName(draft().name(GeneralName.dNSName, "example.com"), name));
        assertAdmitted(NARROW, commonName(client(), name));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"2130706433", "0x7f000001", "0x7f.1", "0177.0.0.1", "127.1", "010.0.0.1", "::ffff:010.0.0.1"})
    void anAddressInAnUnusualFormNeedsEveryAddressToBePermitted(String name) {
        assertRefused(
                edit(NARROW, "\"dns\":[\"example.com\"]", "\"dns\":[\"*\"]"),
                commonName(draft(), name),
                "permittedNames");
    }

    @ParameterizedTest
    @CsvSource({
        "6,https://exa mple.com/",
        "6,https://example.com/%zz",
        "6,https://example.com/a|b",
        "6,//example.com/",
        "6,example.com",
        "6,https://example.com./",
        "6,https://example.com\\@bank.org/",
        "6,https://a@b@example.com/",
        "6,https://0x7f000001/",
        "6,https://010.0.0.1/",
        "6,https://%65xample.com/",
        "6,https://[fe80::1%25lo]/",
        "2,example.com.",
        "2,0x7f.0x1",
        "2,0x7f000001",
        "2,a*.example.com",
        "1,jo",
        "1,jo@example.com.",
        "1,j o@example.com",
        "1,@example.com"
    })
    void aNameThatDoesNotParseIsRefusedEvenWhereAnyIsPermitted(int kind, String name) {
        assertRefused(OPEN, draft().name(kind, name).encode(), "permittedNames", "not a valid");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mailto:jo@example.com",
                "urn:uuid:1",
                "spiffe://my_domain/a",
                "https://10.0.0.1/",
                "https://[::1]:443/",
                "https://jo@example.com/",
                "https://example.com.org/"
            })
    void aUriWithNoPlainHostFitsNoDomain(String uri) {
        assertAdmitted(OPEN, names(draft(), uri(uri)).encode());
        assertRefused(NARROW, names(draft(), uri(uri)).encode(), "permittedNames", "not permitted");
    }

    @Test
    void anAddressHasFourOrSixteenOctetsAndKindsThatFewClientsParseAreRefused() {
        for (String name : List.of("8705 0a00000100", "8708 0a000000ff000000", "a300", "a505 a1030c0161")) {
            assertRefused(
                    OPEN,
                    certificateWith(Extension.subjectAlternativeName, sequence(hex(name))),
                    "permittedNames",
                    "not a valid");
        }
        assertAdmitted(OPEN, draft().name(GeneralName.iPAddress, "::1").encode());
        assertAdmitted(OPEN, draft().name(GeneralName.registeredID, "1.2.3").encode());
    }

    @Test
    void directoryNamesCanBeClosedWhileSubjectsStayOpen() {
        Policy closed =
                NARROW.with(new Restrictions(ExcludedNames.NONE, List.of("*"), List.of("*"), true, false, false));
        byte[] certificate =
                names(client(), new GeneralName(Names.parse("O=Bank"))).encode();

        assertAdmitted(NARROW, certificate);
        assertAdmitted(closed, client().encode());
        assertRefused(closed, certificate, "directoryNames");
    }

    @Test
    void aDirectoryNameIsJudgedAsASubject() {
        Policy policy = edit(NARROW, "\"subjects\":[\"*\"]", "\"subjects\":[\"O=Example\"]");
        assertAdmitted(
                policy,
                names(draft(), new GeneralName(Names.parse("CN=Jo,O=Example"))).encode());
        assertRefused(
                policy,
                names(draft(), new GeneralName(Names.parse("CN=Jo,O=Other"))).encode(),
                "permittedNames",
                "subject");
        assertRefused(
                policy,
                names(draft(), new GeneralName(Names.parse("CN=bank.org,O=Example")))
                        .encode(),
                "permittedNames",
                "bank.org");
        assertAdmitted(
                policy,
                draft().name(GeneralName.dNSName, "example.com")
                        .set(tbs -> tbs.setSubject(new X500Name(new RDN[0])))
                        .encode());
    }

    static Stream<byte[]> ownCommonNames() {
        return Stream.of(
                value(0x1c, "Test CA".getBytes(Charset.forName("UTF-32BE"))),
                value(0x1e, "test ca".getBytes(UTF_16BE)),
                text(0x14, " TEST  CA "),
                value(0x0c, "\uff34est\u00a0CA".getBytes(UTF_8)),
                value(0x0c, "Te\u00adst CA\u200b".getBytes(UTF_8)),
                value(0x0c, "Te\u017ft\tCA".getBytes(UTF_8)));
    }

    @ParameterizedTest
    @MethodSource("ownCommonNames")
    void theCasOwnNameNeedsApprovalHoweverItIsWritten(byte[] commonName) {
        byte[] organisation = rdn(BCStyle.O, text(0x13, "Example"));
        byte[] own = rdn(BCStyle.CN, commonName);
        assertRefused(OPEN, replace(draft().encode(), SUBJECT, sequence(organisation, own)), "approval");
        assertRefused(OPEN, replace(draft().encode(), SUBJECT, sequence(own, organisation)), "approval");
        assertRefused(
                OPEN,
                certificateWith(Extension.subjectAlternativeName, sequence(value(0xa4, sequence(organisation, own)))),
                "approval");
    }

    @Test
    void aNameThatOnlyComesNearTheCasOwnNeedsNoApproval() {
        for (String subject : List.of(
                "CN=Test CA", "CN=Test CA 2,O=Example", "OU=Test CA,O=Example", "CN=Jo Doe,CN=Test CA,O=Example")) {
            assertAdmitted(OPEN, client().subject(subject).encode());
        }
    }
}

package io.coseal.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.InheritedCrl;
import io.coseal.signer.x509.SubscriberKey;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBMPString;
import org.bouncycastle.asn1.DERIA5String;
import org.bouncycastle.asn1.DERPrintableString;
import org.bouncycastle.asn1.DERT61String;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.DERUniversalString;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What other CAs have made, and what their users send. */
@ExtendWith(LocalServers.class)
class MovingInTest {
    private static final String LONG_HOST = "a".repeat(60) + ".example.com";

    private static Operator operator;
    private static RelyingParty party;

    @BeforeAll
    static void createCa(Operator given) {
        operator = given;
        party = new RelyingParty(operator);
        operator.createCa("moving", "--alg", "ML-DSA-44", "--proof", "caller");
    }

    @Test
    void anAdoptedCaKeepsItsNameItsNumberAndEveryKindOfEntry() {
        X500Name name = new X500Name(new RDN[] {
            new RDN(BCStyle.O, new DERT61String("Bücher AG".getBytes(ISO_8859_1))),
            new RDN(BCStyle.OU, new DERBMPString("Prüfung")),
            new RDN(BCStyle.CN, new DERUniversalString("Älter".getBytes(Charset.forName("UTF-32BE"))))
        });
        OutsideCa old = new OutsideCa(operator, name);
        BigInteger number = BigInteger.TWO.pow(158);
        Path crl = old.crl(
                number,
                list -> list.addCRLEntry(BigInteger.valueOf(-0x7f01), OutsideCa.daysFromNow(-2), CRLReason.superseded)
                        .addCRLEntry(
                                BigInteger.valueOf(-0x234),
                                OutsideCa.daysFromNow(-2),
                                CRLReason.keyCompromise,
                                new Date(0))
                        .addCRLEntry(BigInteger.valueOf(0x1235), OutsideCa.daysFromNow(-2), CRLReason.certificateHold));
        Path held = earlierLeaf(old, 0x1235);
        Path valid = earlierLeaf(old, 0x77);
        operator.run("key import old --in", old.keyFile()).ok();

        Result adoption = operator.run(
                "ca adopt old --in",
                old.certificate(),
                "--crl",
                crl,
                "--certs",
                party.joined(held, valid, earlierLeaf(new OutsideCa(operator, name), 5)));

        assertThat(adoption.ok() + adoption.err()).contains("Put 2 certificate(s)", "did not sign it");
        Path next = operator.save("crl --ca old");
        assertThat(Tool.openssl().run("crl -noout -text -in", next).ok())
                .contains("Number: -7F01", "Number: -0234", "Jan  1 00:00:00 1970", "Certificate Hold");
        assertThat(InheritedCrl.read(Bytes.of(DurableFiles.readBytes(next, 1 << 20)), Operator.read(old.certificate()))
                        .number())
                .isGreaterThan(number);
        assertThat(Der.encode(
                        Operator.read(operator.save("issue --ca old --san a.example.com --key-out", operator.newFile()))
                                .getIssuer()))
                .isEqualTo(Der.encode(name));
        assertThat(operator.run("ca list").ok()).contains("CN=Älter,OU=Prüfung,O=Bücher AG");
        assertThat(operator.run("cert list --ca old --name earlier --status valid")
                        .ok())
                .contains("77", "imported")
                .doesNotContain("1235");
        operator.run("release --ca old --cert", held).ok();
        operator.run("revoke --ca old --cert", valid).ok();
        assertThat(List.of("1235", "77", "-7f01"))
                .map(serial -> statusOf("old", old.certificate(), serial))
                .containsExactly("good", "revoked", "revoked");
        assertThat(operator.run("audit verify").all()).doesNotContain("CA old");
    }

    @Test
    void anAdoptionThatFailsLeavesNothingBehind() {
        OutsideCa old = new OutsideCa(operator, Names.parse("CN=Full"));
        Path exhausted = old.crl(BigInteger.TWO.pow(159).subtract(BigInteger.ONE), list -> {});
        operator.run("key import full --in", old.keyFile()).ok();

        assertThat(operator.run("ca adopt full --in", old.certificate(), "--crl", exhausted)
                        .refused())
                .contains("cannot be continued");
        assertThat(operator.run("policy show full").refused()).contains("no policy");
        // As if the command had not checked it.
        operator.home()
                .client()
                .transport()
                .post(
                        "/keys/full/crl",
                        new CaApi.Crl(Bytes.of(DurableFiles.readBytes(exhausted, 1 << 20))),
                        Api.KeyEntry.class);
        assertThat(operator.run("ca adopt full --in", old.certificate()).refused())
                .contains("cannot be continued");

        assertThat(operator.run("ca list").ok()).doesNotContain("full");
        operator.run("ca adopt full --in", old.certificate(), "--crl", old.crl(BigInteger.TEN, list -> {}))
                .ok();
    }

    @Test
    void aCrossCertificateKeepsTheConstraintsThatNoFlagReplaces() {
        NameConstraints names = new NameConstraints(subtrees("example.org"), subtrees("secret.example.org"));
        Path other = new OutsideCa(
                        operator,
                        Names.parse("CN=Constrained"),
                        Certificates.extension(Extension.basicConstraints, true, new BasicConstraints(0)),
                        Certificates.extension(Extension.nameConstraints, true, names))
                .certificate();

        assertThat(textOf(operator.save("ca certify --ca moving --in", other)))
                .contains("pathlen:0", "DNS:example.org", "DNS:secret.example.org");
        assertThat(textOf(
                        operator.save("ca certify --ca moving --path-length 1 --permit DNS:a.example.net --in", other)))
                .contains("pathlen:1", "DNS:a.example.net", "DNS:secret.example.org")
                .doesNotContain("DNS:example.org");
    }

    @Test
    void constraintsAndSubjectsAreTakenAsOtherToolsWriteThem() {
        operator.run(
                        "ca init mail --alg ML-DSA-44 --exclude IP:::/0 --exclude IP:0.0.0.0/0 --subject",
                        "E=ca@example.org,CN=Mail CA")
                .ok();

        assertThat(textOf(operator.save("ca cert mail")))
                .contains("emailAddress=ca@example.org", "IP:0:0:0:0:0:0:0:0/0:0:0:0:0:0:0:0");
        assertThat(operator.run("issue --ca mail --san IP:2001:db8::1 --key-out", operator.newFile())
                        .refused())
                .contains("outside the name constraints");
        assertThat(operator.run("ca init dotted --subject CN=Dotted --permit DNS:.example.org")
                        .refused())
                .contains("Write DNS:example.org");
        assertThat(operator.run("ca init usa --subject CN=Usa,C=USA").refused()).contains("country");
        assertThat(operator.run("key list").ok()).doesNotContain("usa", "dotted");
    }

    @Test
    void aCaThatPermitsOnlyOtherSubjectsHasAResponderThatVerifies() {
        Path root = operator.save("ca cert moving");
        Path ca = operator.createCa(
                "staff", "--alg", "ML-DSA-44", "--parent", "moving", "--permit", "DN:OU=Staff,O=Other");

        Path leaf = operator.save(
                "issue --ca staff --profile tls-client --subject CN=ann,OU=Staff,O=Other --key-out",
                operator.newFile());

        assertThat(party.askOcsp(leaf, root, ca)).contains(": good");
    }

    @Test
    void aRenewalInAnotherStringTypeComesInABundleWithACrossSignedRoot() {
        OutsideCa root = new OutsideCa(operator, Names.parse("CN=Twin Root"));
        Path twin = new OutsideCa(operator, Names.parse("CN=Older Root"))
                .certifyCa(Names.parse("CN=Twin Root"), root.publicKey());
        Path first = root.certify(operator.save("ca request typed --alg ML-DSA-44 --subject CN=Typed"));
        operator.run("ca install typed --in", party.joined(twin, first, root.certificate()))
                .ok();
        assertThat(operator.save("ca cert typed --chain"))
                .hasSameTextualContentAs(party.joined(first, root.certificate()));
        Path early = operator.save("issue --ca typed --san a.example.com --key-out", operator.newFile());
        Path second = root.certifyCa(
                new X500Name(new RDN[] {new RDN(BCStyle.CN, new DERUTF8String("Typed"))}),
                Operator.read(first).getSubjectPublicKeyInfo());
        assertThat(Der.encode(Operator.read(second).getSubject()))
                .isNotEqualTo(Der.encode(Operator.read(first).getSubject()));

        operator.run("ca install typed --in", party.joined(second, root.certificate(), twin))
                .ok();

        assertThat(List.of(first, second))
                .allMatch(issuer ->
                        statusOf("typed", issuer, Operator.serialOf(early)).equals("good"));
    }

    @Test
    void requestsAreMendedWhereTheirMeaningIsPlain() throws IOException {
        Path overlong = request(BCStyle.CN, new DERUTF8String(LONG_HOST));
        assertThat(textOf(operator.save("issue --ca moving --csr", overlong)))
                .contains("DNS:" + LONG_HOST)
                .doesNotContain("CN=aaa");
        Path twice =
                operator.request("/CN=a.example.com", "-addext", "subjectAltName=DNS:a.example.com,DNS:A.Example.COM");
        Path asInKubernetes = operator.file(Base64.getEncoder().encode(Files.readAllBytes(twice)));
        assertThat(textOf(operator.save("issue --ca moving --csr", asInKubernetes)))
                .contains("DNS:a.example.com")
                .doesNotContain("A.Example");
        assertThat(operator.run("issue --ca moving --csr", operator.request("/CN=www.example.com."))
                        .refused())
                .contains("ends in a dot");

        Path underscore = operator.request("/CN=my_host.example.com");
        assertThat(operator.run("issue --ca moving --csr", underscore).refused())
                .contains("underscore");
        String usual = Files.readString(operator.home().profilesFile());
        Files.writeString(
                operator.home().profilesFile(),
                usual.replace("\"name\": \"tls-server\",", "\"name\": \"tls-server\", \"underscores\": true,"));
        try {
            assertThat(textOf(operator.save("issue --ca moving --csr", underscore)))
                    .contains("DNS:my_host.example.com");
        } finally {
            Files.writeString(operator.home().profilesFile(), usual);
        }
    }

    @Test
    void anAttributeOfTheWrongLengthOrTypeIsNamed() {
        Map.of(
                        request(BCStyle.C, new DERPrintableString("USA")), "country (C) 'USA' has 3",
                        request(BCStyle.C, new DERUTF8String("US")), "must be a PrintableString",
                        request(BCStyle.CN, new DERUTF8String("a b".repeat(22))), "common name",
                        request(BCStyle.O, new DERUTF8String("é".repeat(65))), "organization (O)",
                        request(BCStyle.OU, new DERIA5String("unit")), "organizational unit",
                        request(BCStyle.L, new DERUTF8String("l".repeat(129))), "locality",
                        request(BCStyle.ST, new DERUTF8String("")), "state (ST) '' has 0",
                        request(BCStyle.SERIALNUMBER, new DERPrintableString("a_b")), "serialNumber",
                        request(BCStyle.EmailAddress, new DERUTF8String("ann@example.com")), "must be an IA5String")
                .forEach((request, why) -> assertThat(
                                operator.run("issue --ca moving --csr", request).refused())
                        .contains(why));
        operator.run("issue --ca moving --csr", request(BCStyle.O, new DERUTF8String("é".repeat(64))))
                .ok();
    }

    private static Path request(ASN1ObjectIdentifier type, ASN1Encodable value) {
        return operator.file(SubscriberKey.generate("P-256")
                .request(new X500Name(new RDN[] {new RDN(type, value)}))
                .toArray());
    }

    private static Path earlierLeaf(OutsideCa old, int serial) {
        SubjectPublicKeyInfo key = SubjectPublicKeyInfo.getInstance(
                SubscriberKey.generate("P-256").keys().getPublic().getEncoded());
        return old.sign(BigInteger.valueOf(serial), Names.parse("CN=earlier"), key, List.of());
    }

    private static String statusOf(String ca, Path issuer, String serial) {
        return Ocsp.statusIn(operator.fetch(new Ocsp(Operator.read(issuer), serial).postTo(operator.url("/ocsp/" + ca)))
                .body());
    }

    private static GeneralSubtree[] subtrees(String domain) {
        return new GeneralSubtree[] {new GeneralSubtree(new GeneralName(GeneralName.dNSName, domain))};
    }

    private static String textOf(Path certificate) {
        return Tool.openssl()
                .run("x509 -noout -text -certopt no_pubkey,no_sigdump -in", certificate)
                .ok();
    }
}

package io.coseal.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.DERUniversalString;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x509.X509ObjectIdentifiers;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Invariant "unambiguous names": what a plugin's credential gets from the nodes of a CA that was made with --permit and --exclude. */
@ExtendWith(SharedCluster.class)
class PolicyTest {
    private static final String CA = "fenced";
    private static final X500Name ISSUER = Names.parse("CN=fenced CA,O=Example");

    private static Path root;
    private static SignerClient plugin;

    @BeforeAll
    static void createCa(Operator operator) {
        root = operator.createCa(
                CA, "--alg", "ML-DSA-44", "--permit", "DNS:example.com", "--exclude", "DNS:secret.example.com");
        plugin = operator.home()
                .clientAs(
                        Identity.read(operator.home().requesterFile()),
                        operator.home().roster());
    }

    static Stream<Arguments> forbidden() {
        GeneralName elsewhere = new GeneralName(GeneralName.uniformResourceIdentifier, "http://bank.org/");
        X500Name own = new X500Name(new RDN[] {
            ISSUER.getRDNs()[0],
            new RDN(BCStyle.CN, new DERUniversalString("fenced CA".getBytes(Charset.forName("UTF-32BE"))))
        });
        return Stream.of(
                arguments(
                        "permittedNames",
                        leaf(
                                "bank\u3002org",
                                names(
                                        new GeneralName(GeneralName.dNSName, "example.com"),
                                        new GeneralName(
                                                GeneralName.uniformResourceIdentifier, "https://example.com/%zz")))),
                arguments("permittedNames", leaf("bank\u3002org", host("example.com"))),
                arguments("permittedNames", leaf("intranet.")),
                arguments("approval", leaf(own, host("example.com"))),
                arguments(
                        "permittedNames",
                        leaf("example.com", names(new GeneralName(GeneralName.iPAddress, "8.8.8.8")))),
                arguments("excludedNames", leaf("example.com", host("*.example.com"))),
                arguments("excludedNames", leaf("example.com", host("secret.example.com"))),
                arguments(
                        "respondersForRequesters",
                        leaf(
                                "Jo Doe",
                                extension(
                                        Extension.extendedKeyUsage,
                                        new ExtendedKeyUsage(KeyPurposeId.id_kp_OCSPSigning)))),
                arguments(
                        "policyOids",
                        leaf(
                                "example.com",
                                extension(
                                        Extension.certificatePolicies,
                                        new CertificatePolicies(
                                                new PolicyInformation(new ASN1ObjectIdentifier("2.23.140.1.1")))))),
                arguments(
                        "urls",
                        leaf(
                                "example.com",
                                extension(
                                        Extension.authorityInfoAccess,
                                        new AuthorityInformationAccess(X509ObjectIdentifiers.id_ad_ocsp, elsewhere)))),
                arguments(
                        "urls",
                        leaf(
                                "example.com",
                                extension(
                                        Extension.authorityInfoAccess,
                                        new AuthorityInformationAccess(
                                                X509ObjectIdentifiers.id_ad_caIssuers, elsewhere)))),
                arguments(
                        "format", leaf("example.com", extension(Extension.authorityKeyIdentifier, DERNull.INSTANCE))));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("forbidden")
    void theNodesRefuseAndNameTheRule(String rule, TBSCertificate certificate) {
        assertThatThrownBy(() -> sign(certificate))
                .hasMessageContainingAll("refused by node", "policy rule \"" + rule + "\"");
    }

    @Test
    void aPermittedNameIsSignedForThePluginAndByTheBuiltInCa(Operator operator) {
        Path drafted = operator.file(
                sign(leaf("www.example.com", host("*.www.example.com"))).toArray());
        Path issued = operator.save("issue --ca fenced --csr", operator.request("/CN=www.example.com"));
        Tool.openssl().run("verify -CAfile", root, drafted, issued).ok();
    }

    @Test
    void theBuiltInCaGivesARequesterNoResponderUnderAnotherProfile(Operator operator) throws IOException {
        Path file = operator.home().profilesFile();
        String usual = Files.readString(file);
        Path request = operator.request("/CN=Jo Doe");
        CaApi.IssueOrder order =
                new CaApi.IssueOrder(Files.readString(request), Optional.of("code-signing"), Optional.of(1));
        DurableFiles.writeBytes(
                file, usual.replace("codeSigning", "OCSPSigning").getBytes(UTF_8));
        try {
            assertThatThrownBy(() -> new CaClient(plugin).issue(CA, order, "responder"))
                    .hasMessageContaining("only an administrator");
            operator.run("issue --ca fenced --profile code-signing --days 1 --csr", request)
                    .ok();
        } finally {
            DurableFiles.writeBytes(file, usual.getBytes(UTF_8));
        }
    }

    @Test
    void nodesAndServiceServeOnlyListedRequesters(Operator operator) throws IOException {
        Result shown = operator.run("policy show fenced");
        assertThat(shown.err()).isEmpty();
        String listed = shown.ok().replaceFirst("\"requesters\": \\[[^]]*]", "\"requesters\": [\"service\"]");
        CaApi.IssueOrder order = new CaApi.IssueOrder(
                Files.readString(operator.request("/CN=example.com")), Optional.empty(), Optional.empty());
        operator.run("policy set fenced --in", operator.file(listed.getBytes(UTF_8)))
                .ok();
        try {
            assertThatThrownBy(() -> sign(leaf("example.com")))
                    .hasMessageContainingAll("refused by node", "policy rule \"requesters\"");
            assertThatThrownBy(() -> new CaClient(plugin).issue(CA, order, "unlisted"))
                    .hasMessageContaining("policy rule \"requesters\"");
            assertThat(new CaClient(operator.home().client())
                            .issue(CA, order, "listed")
                            .certificate())
                    .isPresent();
        } finally {
            operator.run("policy set fenced --in", operator.file(shown.out().getBytes(UTF_8)))
                    .ok();
        }
    }

    /** The nodes run with the launcher's heap of 512 MB. */
    @Test
    @Tag("slow")
    void nodesOutliveAFloodOfTinyValuesAndSignAFullCrl(Operator operator) {
        operator.run(
                        "key create crls --alg ML-DSA-44 --policy",
                        operator.save("policy template --issuer", Names.format(ISSUER)))
                .ok();
        KeyRecord key = plugin.key("crls");
        int size = Statement.SignRequest.LARGEST_MESSAGE - 1024;
        byte[] flood = Der.encode(new DEROctetString("\u0080\0".repeat(size / 2).getBytes(ISO_8859_1)));
        flood[0] = 0x30;
        assertThatThrownBy(() -> plugin.sign(key, flood, SignOptions.USUAL))
                .hasMessageContaining("policy rule \"format\"");

        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        Time now = CertificateBuilder.time(Instant.now());
        list.setSignature(Algorithm.ML_DSA_44.identifier());
        list.setIssuer(ISSUER);
        list.setThisUpdate(now);
        list.setNextUpdate(CertificateBuilder.time(Instant.now().plus(Duration.ofDays(1))));
        list.setExtensions(new Extensions(extension(Extension.cRLNumber, new ASN1Integer(1))));
        int entrySize = 53;
        for (int i = 0; i < size / entrySize; i++) {
            list.addCRLEntry(new ASN1Integer(BigInteger.valueOf(i).setBit(158)), now, CRLReason.superseded);
        }
        byte[] crl = Der.encode(list.generateTBSCertList());
        assertThat(crl).hasSizeGreaterThan(size - 1024);
        Path signature = operator.file(plugin.sign(key, crl, SignOptions.USUAL).toArray());
        Tool.openssl()
                .run(
                        "pkeyutl -verify -rawin -pubin -inkey",
                        operator.save("key public crls"),
                        "-in",
                        operator.file(crl),
                        "-sigfile",
                        signature)
                .ok();
    }

    private static Bytes sign(TBSCertificate tbs) {
        return Certificates.signed(
                Bytes.of(Der.encode(tbs)), plugin.sign(plugin.key(CA), Der.encode(tbs), SignOptions.USUAL));
    }

    private static TBSCertificate leaf(String commonName, Extension... more) {
        return leaf(new X500Name(new RDN[] {new RDN(BCStyle.CN, new DERUTF8String(commonName))}), more);
    }

    private static TBSCertificate leaf(X500Name subject, Extension... more) {
        V3TBSCertificateGenerator tbs = new V3TBSCertificateGenerator();
        tbs.setSerialNumber(new ASN1Integer(new BigInteger(1, Bytes.random(16).toArray())));
        tbs.setSignature(Algorithm.ML_DSA_44.identifier());
        tbs.setIssuer(ISSUER);
        tbs.setStartDate(CertificateBuilder.time(Instant.now()));
        tbs.setEndDate(CertificateBuilder.time(Instant.now().plus(Duration.ofDays(1))));
        tbs.setSubject(subject);
        tbs.setSubjectPublicKeyInfo(SubjectPublicKeyInfo.getInstance(
                plugin.identity().publicPart().publicKey().toArray()));
        Map<ASN1ObjectIdentifier, Extension> extensions = new LinkedHashMap<>();
        Stream.concat(
                        Stream.of(
                                extension(Extension.keyUsage, new KeyUsage(KeyUsage.digitalSignature)),
                                extension(
                                        Extension.extendedKeyUsage,
                                        new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))),
                        Stream.of(more))
                .forEach(each -> extensions.put(each.getExtnId(), each));
        tbs.setExtensions(new Extensions(extensions.values().toArray(Extension[]::new)));
        return tbs.generateTBSCertificate();
    }

    private static Extension host(String name) {
        return names(new GeneralName(GeneralName.dNSName, name));
    }

    private static Extension names(GeneralName... names) {
        return extension(Extension.subjectAlternativeName, new GeneralNames(names));
    }

    private static Extension extension(ASN1ObjectIdentifier oid, ASN1Encodable value) {
        return new Extension(oid, false, Der.encode(value));
    }
}

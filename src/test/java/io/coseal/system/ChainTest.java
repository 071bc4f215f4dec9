package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CertificateList;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.cert.ocsp.OCSPResp;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A root, an intermediate and their leaves, as relying parties see them. */
@ExtendWith(SharedCluster.class)
class ChainTest {
    private static Path root;
    private static Path web;

    @BeforeAll
    static void createChain(Operator operator) {
        root = operator.createCa("top");
        web = operator.createCa(
                "web",
                "--parent",
                "top",
                "--days",
                "60",
                "--path-length",
                "0",
                "--permit",
                "DNS:example.com",
                "--exclude",
                "DNS:no.example.com",
                "--policy-oid",
                "1.3.6.1.4.1.32473.1");
    }

    @Test
    void openSslSeesARevocationInTheCrlAndByOcsp(Operator operator) {
        Path leaf = leaf(operator);
        Supplier<Result> withCrls = () -> Tool.openssl()
                .run(
                        "verify -x509_strict -crl_check_all -CAfile",
                        root,
                        "-untrusted",
                        web,
                        "-CRLfile",
                        operator.save("crl --ca web"),
                        "-CRLfile",
                        operator.save("crl --ca top"),
                        leaf);
        withCrls.get().ok();
        assertThat(ocsp(operator, "-cert", leaf)).contains(": good");
        operator.run("revoke --ca web --reason keyCompromise --serial " + Operator.serialOf(leaf))
                .ok();
        assertThat(withCrls.get().all()).contains("certificate revoked");
        assertThat(ocsp(operator, "-cert", leaf)).contains(": revoked", "keyCompromise");
        assertThat(ocsp(operator, "-sha256", "-cert", leaf)).contains(": revoked");
        assertThat(ocsp(operator, "-serial", "7")).contains(": unknown");
        assertThat(Tool.openssl()
                        .run("verify -crl_check -crl_download -CAfile", root, "-untrusted", web, leaf)
                        .all())
                .contains("certificate revoked");
    }

    @Test
    void ocspAnswersByGetEscapedOrNotAndRefusesOtherCasAndJunk(Operator operator) throws IOException {
        Path request = operator.newFile();
        Tool.openssl()
                .run("ocsp -issuer", web, "-serial", "0x7fffffffffffffffff", "-reqout", request)
                .ok();
        String base64 = Base64.getEncoder().encodeToString(Files.readAllBytes(request));
        assertThat(base64).contains("//");
        Map<String, Integer> statuses = Map.of(
                "web/" + base64,
                OCSPResp.SUCCESSFUL,
                "web/" + URLEncoder.encode(base64, UTF_8),
                OCSPResp.SUCCESSFUL,
                "top/" + base64,
                OCSPResp.UNAUTHORIZED,
                "web/AAAA",
                OCSPResp.MALFORMED_REQUEST);
        for (Map.Entry<String, Integer> each : statuses.entrySet()) {
            assertThat(new OCSPResp(operator.fetch("/ocsp/" + each.getKey()).body()).getStatus())
                    .as(each.getKey())
                    .isEqualTo(each.getValue());
        }
    }

    @Test
    void openSslCompletesATlsHandshake(Operator operator) throws IOException {
        Path request = operator.request("/CN=www.example.com");
        Path leaf = operator.save("issue --ca web --profile tls-server --csr", request);
        String address = "127.0.0.1:" + LocalSetup.freePorts(1).get(0);
        Process server = Tool.openssl()
                .builder(
                        "s_server -www -accept " + address + " -cert",
                        leaf,
                        "-cert_chain",
                        web,
                        "-key",
                        Operator.keyOf(request))
                .start();
        try {
            assertThat(server.inputReader().lines().anyMatch("ACCEPT"::equals)).isTrue();
            assertThat(Tool.openssl()
                            .run(
                                    "s_client -verify_return_error -verify_hostname www.example.com -connect " + address
                                            + " -CAfile",
                                    root)
                            .ok())
                    .contains("Verification: OK");
        } finally {
            server.destroy();
        }
    }

    @Test
    void pkilintFindsNoErrorInAnyProfileTheCrlOrAResponse(Operator operator) {
        List<Path> certificates = new ArrayList<>(List.of(root, web));
        for (String profile : List.of("tls-server", "tls-client", "code-signing", "ocsp-responder")) {
            certificates.add(operator.save(
                    "issue --ca web --profile " + profile + " --csr",
                    operator.request("/C=SE/O=Example/CN=www.example.com")));
        }
        certificates.forEach(certificate ->
                Tool.pkilint("lint_pkix_cert").run("lint -s ERROR", certificate).ok());
        operator.run("revoke --ca web --serial " + Operator.serialOf(certificates.get(2)))
                .ok();
        operator.run("revoke --ca web --reason superseded --serial " + Operator.serialOf(certificates.get(3)))
                .ok();
        for (String ca : List.of("top", "web")) {
            Tool.pkilint("lint_crl")
                    .run("lint -t CRL -p PKIX -s ERROR", operator.save("crl --ca " + ca))
                    .ok();
        }
        Path response = operator.newFile();
        ocsp(operator, "-cert", certificates.get(2), "-respout", response);
        Tool.pkilint("lint_ocsp_response").run("lint -s ERROR", response).ok();
    }

    @Test
    void nothingOutlivesItsIssuerOrLeavesItsConstraints(Operator operator) {
        assertThat(Operator.read(leaf(operator)).getNotAfter())
                .isEqualTo(Operator.read(web).getNotAfter());
        for (String host : List.of("bank.org", "a.no.example.com")) {
            assertThat(operator.run("issue --ca web --csr", operator.request("/CN=" + host))
                            .refused())
                    .contains(host, "name constraints");
        }
        assertThat(operator.run("ca init deeper --parent web --subject CN=Deeper")
                        .refused())
                .contains("path length");
        assertThat(operator.run("key list").ok()).doesNotContain("deeper");
    }

    @Test
    @Tag("slow")
    void anOutsideRootCertifiesOursAndOursCrossCertifiesIt(Operator operator) {
        Path key = operator.newFile();
        Path outside = operator.newFile();
        Tool.openssl()
                .run("req -x509 -noenc -newkey rsa:2048 -subj /CN=Outside -keyout", key, "-out", outside)
                .ok();
        Path request = operator.save("ca request under --subject CN=Under");
        assertThat(operator.run("issue --ca under --csr", operator.request("/CN=a.example.com"))
                        .refused())
                .contains("no certificate yet");
        Path under = operator.newFile();
        Tool.openssl()
                .run("x509 -req -copy_extensions copy -in", request, "-CA", outside, "-CAkey", key, "-out", under)
                .ok();
        assertThat(operator.run("ca install under --in", outside).refused())
                .contains("no certificate here is for key under");
        operator.run("ca install under --in", outside, "--in", under).ok();
        Path leaf = operator.save("issue --ca under --csr", operator.request("/CN=a.example.com"));
        Tool.openssl().run("verify -CAfile", outside, "-untrusted", under, leaf).ok();
        Path cross = operator.save("ca certify --ca top --in", outside);
        Tool.openssl()
                .run("verify -CAfile", root, "-untrusted", cross, "-untrusted", under, leaf)
                .ok();
        Tool.openssl()
                .run(
                        "verify -CAfile",
                        root,
                        operator.save("ca certify --ca top --in", operator.request("/CN=Partner CA")))
                .ok();
    }

    @Test
    void aCertificateDraftedElsewhereIsRecordedAndSoCanBeRevoked(Operator operator) {
        SignerClient client = operator.home().client();
        CaApi.Authority ca = new CaClient(client).verified("top");
        TBSCertificate tbs = new CertificateBuilder("top", Algorithm.ML_DSA_65, ca.certificates(), operator.url(""))
                .draft(
                        Applicant.of(
                                Names.parse("CN=Jo"),
                                client.identity().publicPart().publicKey()),
                        Profiles.read(operator.home().profilesFile()).named("tls-client"),
                        Instant.now())
                .tbs();
        client.sign(client.key("top"), Der.encode(tbs), SignOptions.USUAL);
        operator.run("revoke --ca top --serial "
                        + tbs.getSerialNumber().getValue().toString(16))
                .ok();
        byte[] crl = Der.encode(
                CertificateList.getInstance(operator.fetch("/crl/top").body()).getTBSCertList());
        assertThatThrownBy(() -> client.sign(client.key("top"), crl, SignOptions.USUAL))
                .hasMessageContaining("makes its own CRLs");
    }

    @Test
    void aRevokedCaIssuesNoMore(Operator operator) {
        operator.run("revoke --ca top --reason cACompromise --serial "
                        + Operator.serialOf(operator.createCa("lost", "--parent", "top")))
                .ok();
        assertThat(operator.run("issue --ca lost --csr", operator.request("/CN=a.example.com"))
                        .refused())
                .contains("is revoked");
    }

    @Test
    void crlsAreReissuedOnATimerWithRisingNumbers(Operator operator) throws IOException {
        Supplier<BigInteger> number = () -> CRLNumber.getInstance(
                        CertificateList.getInstance(operator.fetch("/crl/top").body())
                                .getTBSCertList()
                                .getExtensions()
                                .getExtensionParsedValue(Extension.cRLNumber))
                .getCRLNumber();
        BigInteger before = number.get();
        Path file = operator.home().profilesFile();
        String usual = Files.readString(file);
        DurableFiles.writeBytes(file, usual.replace("86400", "1").getBytes(UTF_8));
        try {
            Operator.await("a later CRL", () -> number.get().compareTo(before) > 0);
        } finally {
            DurableFiles.writeBytes(file, usual.getBytes(UTF_8));
        }
    }

    private static Path leaf(Operator operator) {
        return operator.save("issue --ca web --csr", operator.request("/CN=www.example.com"));
    }

    private static String ocsp(Operator operator, Object... question) {
        Result result = Tool.openssl()
                .run(Stream.concat(
                                Stream.of(
                                        "ocsp -url " + operator.url("/ocsp/web") + " -CAfile",
                                        root,
                                        "-issuer",
                                        web,
                                        "-verify_other",
                                        web),
                                Stream.of(question))
                        .toArray());
        assertThat(result.err()).contains("Response verify OK").doesNotContain("WARNING");
        return result.ok();
    }
}

package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import io.coseal.core.Prerequisites;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(SharedCluster.class)
class IssuingTest {
    private static final Map<String, String> REFUSED = Map.of(
            "certbot-100sans.pem",
            "512 bits",
            "certbot-idnsans.pem",
            "not a valid DNS name",
            "certbot-ipv6sans.pem",
            "version field is 2");

    private static Path root;

    @BeforeAll
    static void createRoot(Operator operator) {
        root = operator.createCa("issuing");
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void openSslAndBouncyCastleVerifyACertificate(Algorithm algorithm, Operator operator) {
        Path ca = operator.createCa(algorithm.name(), "--alg", algorithm);
        Path leaf = operator.save("issue --ca " + algorithm.name() + " --csr", operator.request("/CN=www.example.com"));
        Tool.openssl()
                .run(
                        "verify -x509_strict -check_ss_sig -purpose sslserver -verify_hostname www.example.com -CAfile",
                        ca,
                        leaf)
                .ok();
        assertThat(Certificates.isIssuedBy(Operator.read(leaf), Operator.read(ca)))
                .isTrue();
        assertThat(Certificates.isIssuedBy(Operator.read(leaf), Operator.read(root)))
                .isFalse();
        assertThat(Operator.read(leaf).getSignatureAlgorithm()).isEqualTo(algorithm.identifier());
        assertThat(Tool.openssl()
                        .run("x509 -noout -ext subjectAltName -in", leaf)
                        .ok())
                .contains("DNS:www.example.com");
    }

    /** They wait behind each other, and so share their rounds. The nodes refuse every fourth. */
    @Test
    void requestsThatComeAtOnceEachGetTheirOwnCertificateOrRefusal(Operator operator) throws IOException {
        X509CertificateHolder ca = Operator.read(
                operator.createCa("crowded", "--permit", "DNS:example.com", "--permit", "DNS:example.org"));
        String narrower = operator.run("policy show crowded").ok().replace("example.org", "example.net");
        operator.run("policy set crowded --in", operator.file(narrower.getBytes(UTF_8)))
                .ok();
        CaClient client = new CaClient(operator.home().client());
        List<String> requests = List.of(
                Files.readString(operator.request("/CN=www.example.org")),
                Files.readString(operator.request("/CN=www.example.com")));

        List<CompletableFuture<CaApi.Detail>> answers = IntStream.range(0, 16)
                .mapToObj(
                        i -> new CaApi.IssueOrder(requests.get(Math.min(1, i % 4)), Optional.empty(), Optional.empty()))
                .map(order -> CompletableFuture.supplyAsync(
                        () -> client.issue("crowded", order, UUID.randomUUID().toString()),
                        task -> new Thread(task).start()))
                .toList();

        for (int i = 0; i < answers.size(); i++) {
            if (i % 4 == 0) {
                assertThatThrownBy(answers.get(i)::join)
                        .hasMessageContaining("refused by node")
                        .hasMessageContaining("www.example.org");
            } else {
                Bytes certificate = answers.get(i).join().certificate().orElseThrow();
                assertThat(Certificates.isIssuedBy(
                                Certificates.read(certificate.toArray()).get(0), ca))
                        .isTrue();
            }
        }
        assertThat(operator.run("cert list --ca crowded --status unfinished").ok())
                .doesNotContain("www.example");
    }

    @Test
    void realRequestsAreIssuedWithTheirSubjectsByteForByteOrRefusedWithTheirCauses(Operator operator)
            throws IOException {
        List<Path> requests;
        try (Stream<Path> files = Files.list(Prerequisites.vectors("csr"))) {
            requests = files.filter(file -> !file.endsWith("index.tsv")).toList();
        }
        assertThat(requests).hasSizeGreaterThan(20);
        for (Path request : requests) {
            Result result = operator.run("issue --ca issuing --profile tls-client --csr", request);
            if (REFUSED.containsKey(request.getFileName().toString())) {
                assertThat(result.refused())
                        .contains(REFUSED.get(request.getFileName().toString()));
                continue;
            }
            Path leaf = operator.file(result.ok().getBytes(UTF_8));
            Tool.openssl()
                    .run("verify -x509_strict -purpose sslclient -CAfile", root, leaf)
                    .ok();
            assertThat(Operator.read(leaf).getSubject().getEncoded())
                    .isEqualTo(new PKCS10CertificationRequest(CertificateRequests.extract(Files.readAllBytes(request))
                                    .toArray())
                            .getSubject()
                            .getEncoded());
            assertThat(BasicConstraints.fromExtensions(Operator.read(leaf).getExtensions())
                            .isCA())
                    .isFalse();
        }
    }

    @Test
    void keyUsageFollowsTheKeyAndARequestCannotMakeItselfACa(Operator operator) {
        Path rsa = operator.request(
                "/CN=a.example.com",
                "-newkey",
                "rsa:2048",
                "-addext",
                "basicConstraints=CA:TRUE",
                "-addext",
                "keyUsage=keyCertSign");
        Function<Path, String> usage = request -> Tool.openssl()
                .run(
                        "x509 -noout -ext keyUsage,basicConstraints -in",
                        operator.save("issue --ca issuing --csr", request))
                .ok();
        assertThat(usage.apply(rsa)).contains("Digital Signature, Key Encipherment\n", "CA:FALSE");
        assertThat(usage.apply(operator.request("/CN=a.example.com"))).contains("Digital Signature\n");
        assertThat(operator.run("issue --ca issuing --profile intermediate --csr", rsa)
                        .refused())
                .contains("approval");
    }

    @Test
    void aRetryGivesTheSameCertificateEvenAtTheSameTime(Operator operator) {
        Path request = operator.request("/CN=retry.example.com");
        List<CompletableFuture<String>> tries = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> operator.run("issue --ca issuing --idempotency-key once --csr", request)
                                .ok(),
                        task -> new Thread(task).start()))
                .limit(4)
                .toList();
        assertThat(tries.stream().map(CompletableFuture::join).distinct()).hasSize(1);
        assertThat(operator.run("cert list --ca issuing --name RETRY.example")
                        .ok()
                        .lines())
                .hasSize(2);
        assertThat(operator.run("issue --ca issuing --idempotency-key once --days 5 --csr", request)
                        .refused())
                .contains("another request");
    }

    @Test
    void recordsAreSearchedBySerialNameStatusAndExpiry(Operator operator) {
        String serial = Operator.serialOf(
                operator.save("issue --ca issuing --days 2 --csr", operator.request("/CN=Jörg 100% O'Neil")));
        for (String query : List.of(
                "--serial " + serial.toUpperCase(Locale.ROOT),
                "--name JÖRG",
                "--name %",
                "--name '",
                "--expires-within 3 --status valid")) {
            JsonArray found = JsonParser.parseString(operator.run("cert list --ca issuing --json " + query)
                            .ok())
                    .getAsJsonArray();
            assertThat(found)
                    .as(query)
                    .extracting(each -> each.getAsJsonObject().get("serial").getAsString())
                    .containsExactly(serial);
        }
        assertThat(operator.run("cert list --ca issuing --json --status expired")
                        .ok())
                .isEqualToIgnoringWhitespace("[]");
        assertThat(operator.run("cert show --ca issuing --serial " + serial).ok())
                .contains("valid", "Jörg", "BEGIN CERTIFICATE");
        assertThat(operator.run("cert show --ca issuing --serial 01").refused())
                .contains("no certificate with serial 01");
    }

    @Test
    void aPolicyRefusalNamesNodesAndRuleAndLeavesNoRecord(Operator operator) {
        operator.createCa("narrow");
        String policy = operator.run("policy show narrow")
                .ok()
                .replaceFirst("(?s)(\"dns\": \\[).*?]", "$1\"example.com\"]")
                .replace("6000", "1");
        operator.run("policy set narrow --in", operator.file(policy.getBytes(UTF_16)))
                .ok();
        assertThat(operator.run("issue --ca narrow --csr", operator.request("/CN=bank.org"))
                        .refused())
                .contains("node 1", "permittedNames", "bank.org");
        assertThat(operator.run("cert list --ca narrow").ok()).doesNotContain("bank.org");
        Path request = operator.request("/CN=a.example.com");
        operator.run("issue --ca narrow --csr", request).ok();
        assertThat(operator.run("issue --ca narrow --csr", request).refused()).contains("signaturesPerMinute");
    }

    @Test
    void openSslVerifiesARawSignatureUnderItsContextAlone(Operator operator) {
        assertThat(operator.run("key create raw --purpose raw").ok())
                .contains("any 3 of 4 nodes sign; safe against 1 compromised node");
        Path message = operator.file(
                Bytes.random(Statement.SignRequest.LARGEST_MESSAGE).toArray());
        Path signature = operator.newFile();
        operator.run("sign --key raw --context c0ffee --in", message, "--out", signature)
                .ok();
        Path key = operator.save("key public raw");
        Function<String, Result> verify = context -> Tool.openssl()
                .run(
                        "pkeyutl -verify -rawin -pubin -pkeyopt hexcontext-string:" + context + " -inkey",
                        key,
                        "-in",
                        message,
                        "-sigfile",
                        signature);
        verify.apply("c0ffee").ok();
        assertThat(verify.apply("c0ffef").status()).isOne();
        assertThat(operator.run("sign --key issuing --in", key, "--out", signature)
                        .refused())
                .contains("never raw bytes");
    }

    @Test
    void wrongUsageExitsWithTwo(Operator operator) {
        for (String line : List.of(
                "frobnicate",
                "key",
                "key create k --alg RSA",
                "issue --ca issuing",
                "sign --key k --in a --out b --context xyz")) {
            assertThat(operator.run(line).status()).as(line).isEqualTo(2);
        }
    }
}

package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Prerequisites;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.PrivateKeys;
import io.coseal.wire.crypto.Algorithm;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedCluster.class)
class ImportTest {
    @Test
    @Tag("slow")
    void aDeterministicSignatureByAnImportedKeyIsOpenSsls(Operator operator) throws IOException {
        Path key = operator.newFile();
        Tool.openssl()
                .run("genpkey -algorithm ML-DSA-65 -aes256 -pass pass:open-sesame -out", key)
                .ok();
        String line = "key import twin --mode strict --purpose raw --in";
        assertThat(operator.run(line, key, "--passphrase-file", operator.file("wrong".getBytes(UTF_8)))
                        .refused())
                .contains("passphrase is wrong");
        assertThat(operator.run(line, key, "--passphrase-file", operator.file("open-sesame\r\n".getBytes(UTF_16)))
                        .ok())
                .contains("once existed whole");
        Path message = operator.file("hello".getBytes(UTF_8));
        Path theirs = operator.newFile();
        Tool.openssl()
                .run(
                        "pkeyutl -sign -rawin -passin pass:open-sesame -pkeyopt deterministic:1 -pkeyopt hexcontext-string:01 -inkey",
                        key,
                        "-in",
                        message,
                        "-out",
                        theirs)
                .ok();
        Path ours = operator.newFile();
        operator.run("sign --key twin --deterministic --context 01 --in", message, "--out", ours)
                .ok();
        assertThat(ours).hasSameBinaryContentAs(theirs);

        Path mu = operator.file(PrivateKeys.read(Files.readAllBytes(key), "open-sesame"::toCharArray)
                .publicKey()
                .mu(new byte[] {1}, Files.readAllBytes(message)));
        Path byMu = operator.newFile();
        operator.run("sign --key twin --deterministic --external-mu --in", mu, "--out", byMu)
                .ok();
        assertThat(byMu).hasSameBinaryContentAs(theirs);
    }

    @ParameterizedTest
    @CsvSource({"1, seed does not give", "2, its tr", "3, its t0"})
    @Tag("slow")
    void aBadKeyIsRefusedWithItsCauseAndLeavesNothing(int number, String cause, Operator operator) {
        assertThat(operator.run(
                                "key import bad --in",
                                Prerequisites.vectors("rfc9881/bad-ML-DSA-44-" + number + ".priv"))
                        .refused())
                .contains(cause);
        assertThat(operator.run("key list").ok()
                        + operator.run("approval list --all").ok())
                .doesNotContainPattern("\\bbad\\b");
    }

    @Test
    @Tag("slow")
    void everyPublishedKeyImportsWithItsPublicKey(Operator operator) throws IOException {
        try (Stream<Path> all = Stream.concat(
                Files.walk(Prerequisites.vectors("interop")), Files.walk(Prerequisites.vectors("rfc9881")))) {
            assertThat(all.filter(file -> file.getFileName().toString().matches("ML-DSA.*priv.*"))
                            .toList())
                    .hasSizeGreaterThan(60)
                    .allSatisfy(file -> {
                        String name = file.getParent().getFileName() + "-" + file.getFileName();
                        operator.run("key import " + name + " --in", file).ok();
                        Path certificate = file.resolveSibling(
                                file.getFileName().toString().substring(0, 9)
                                        + (name.endsWith(".der") ? "_ta.der" : ".crt"));
                        assertThat(operator.run("key public " + name).ok())
                                .isEqualTo(Tool.openssl()
                                        .run("x509 -noout -pubkey -in", certificate)
                                        .ok());
                    });
        }
    }

    @Test
    void anImportedCaCarriesOnAndKeepsItsRevocations(Operator operator) throws Exception {
        Path key = operator.newFile();
        Path root = operator.newFile();
        Tool.openssl()
                .run("req -x509 -noenc -newkey ML-DSA-44 -subj /CN=Old/O=Example -keyout", key, "-out", root)
                .ok();
        PrivateKey whole = new JcaPEMKeyConverter()
                .setProvider(Algorithm.provider())
                .getPrivateKey(PrivateKeyInfo.getInstance(
                        Pem.blocks(Files.readAllBytes(key)).get(0).der().toArray()));
        Path crl = operator.file(new X509v2CRLBuilder(Operator.read(root).getSubject(), new Date())
                .addCRLEntry(BigInteger.valueOf(0xdead), new Date(), CRLReason.keyCompromise)
                .addExtension(Extension.cRLNumber, false, new CRLNumber(BigInteger.valueOf(4000)))
                .build(new JcaContentSignerBuilder("ML-DSA-44")
                        .setProvider(Algorithm.provider())
                        .build(whole))
                .getEncoded());
        operator.run("key import old --in", key).ok();
        operator.run("ca adopt old --in", root, "--crl", crl).ok();
        operator.run("revoke --ca old --serial beef").ok();
        Path next = operator.save("crl --ca old");
        Tool.openssl()
                .run(
                        "verify -crl_check -CAfile",
                        root,
                        "-CRLfile",
                        next,
                        operator.save("issue --ca old --csr", operator.request("/CN=a.example.com")))
                .ok();
        assertThat(Tool.openssl().run("crl -noout -text -in", next).ok())
                .contains("DEAD", "BEEF", "Key Compromise")
                .containsPattern("CRL Number: *\\s+400\\d");
        assertThat(operator.run("ca cert old").ok()).isEqualTo(Files.readString(root));
    }

    @Test
    @Tag("slow")
    void aCaCanBeAdoptedAgainAfterAnInstallation(Operator operator) {
        Path key = operator.newFile();
        Tool.openssl().run("genpkey -algorithm ML-DSA-44 -out", key).ok();
        operator.run("key import readopted --in", key).ok();
        for (String command : List.of("adopt", "install", "adopt")) {
            Path root = operator.newFile();
            Tool.openssl()
                    .run("req -x509 -subj /CN=Readopted -key", key, "-out", root)
                    .ok();
            operator.run("ca " + command + " readopted --in", root).ok();
            assertThat(operator.save("ca cert readopted")).hasSameTextualContentAs(root);
        }
    }

    @Test
    @Tag("slow")
    void aCaOnAGeneratedStrictKeyIssues(Operator operator) {
        Path root = operator.createCa("strict", "--mode", "strict");
        Tool.openssl()
                .run(
                        "verify -check_ss_sig -CAfile",
                        root,
                        operator.save("issue --ca strict --csr", operator.request("/CN=a.example.com")))
                .ok();
    }
}

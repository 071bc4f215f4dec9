package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.x509.Pem;
import io.coseal.wire.json.DurableFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** keytool and jarsigner, on the plugin's jar. docs/java.md has the same commands. */
@Tag("slow")
@ExtendWith(SharedCluster.class)
class JdkToolsTest {
    private static String options;
    private static Path root;

    @BeforeAll
    static void export(Operator operator) {
        Path settings = operator.newFile();
        String pin = operator.run("plugin export --out", settings).ok().strip();
        String jars = Stream.concat(
                        Stream.of(Release.ROOT.resolve("ca-plugin/target/coseal-plugin.jar")),
                        DurableFiles.list(Release.ROOT.resolve("signer/target/lib"), "bcprov*").stream())
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
        options = " -J-XX:TieredStopAtLevel=1 -keystore " + settings + " -storetype Coseal -storepass " + pin
                + " -providerClass io.coseal.jca.CosealProvider -J--add-modules=ALL-DEFAULT -J--class-path=" + jars;
        root = operator.createCa("jdk-root", "--alg", "ML-DSA-44");
    }

    @Test
    void keytoolRequestsStoresAndIssues(Operator operator) {
        operator.run("key create jdk-ca --alg ML-DSA-44").ok();
        Path request;
        try (Approver approver = new Approver(operator)) {
            request = keytool(operator, "-certreq -alias jdk-ca -dname CN=Keytool");
        }
        Path issuer = operator.save("ca certify --ca jdk-root --in", request);
        install(operator, "jdk-ca", issuer);

        Path leaf = keytool(
                operator,
                "-gencert -rfc -alias jdk-ca -ext KU=digitalSignature -ext EKU=serverAuth -infile "
                        + operator.request("/CN=www.example.com"));

        Tool.openssl().run("verify -CAfile", root, "-untrusted", issuer, leaf).ok();
        assertThat(keytool(operator, "-list -v -alias jdk-ca"))
                .content()
                .contains("Alias name: jdk-ca", "Certificate chain length: 2");
        assertThat(keytool(operator, "-list")).content().contains("jdk-root", "PrivateKeyEntry");
    }

    @Test
    void jarsignerSignsAJarThatVerifiesWithoutThePlugin(Operator operator) throws IOException {
        operator.run("key create jdk-code --purpose raw --alg ML-DSA-44").ok();
        Path request = keytool(operator, "-certreq -alias jdk-code -dname CN=Releases");
        install(operator, "jdk-code", operator.save("issue --ca jdk-root --profile code-signing --csr", request));
        Path jar = operator.newFile();
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("notes.txt"));
        }

        Tool.ofLaterJdk("jarsigner")
                .run("-sigalg SHA512withML-DSA" + options + " " + jar + " jdk-code")
                .ok();

        assertThat(Tool.ofLaterJdk("jarsigner")
                        .run("-verify -verbose -certs", jar)
                        .ok())
                .contains("jar verified", "CN=Releases");
    }

    private static void install(Operator operator, String alias, Path certificate) {
        byte[] chain = org.bouncycastle.util.Arrays.concatenate(
                DurableFiles.readBytes(certificate, Pem.LARGEST_FILE), DurableFiles.readBytes(root, Pem.LARGEST_FILE));
        keytool(operator, "-importcert -noprompt -alias " + alias + " -file " + operator.file(chain));
    }

    private static Path keytool(Operator operator, String command) {
        return operator.file(
                Tool.ofLaterJdk("keytool").run(command + options).ok().getBytes(UTF_8));
    }
}

package io.coseal.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.ejbca.CosealCryptoToken;
import io.coseal.wire.Bytes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Against a running EJBCA that has the plugin's jar. docs/ejbca.md says how to run it. It leaves a CA behind. */
@Tag("ejbca")
@ExtendWith(SharedCluster.class)
class EjbcaAcceptanceTest {
    private final String name = "coseal-" + Bytes.random(4).hex();
    private final String dn = "CN=" + name + ",O=Example";
    private final String publicWeb = System.getProperty("ejbca.url", "http://127.0.0.1:8080/ejbca") + "/publicweb/";
    private final Tool ejbca = Tool.named("ejbca.sh", Path.of(System.getProperty("ejbca.home", "."), "bin"));

    @Test
    void aCaOnTheTokenIssuesRevokesAndOutlivesAnOutage(Operator operator) {
        Path settings = operator.newFile();
        String pin =
                operator.run("plugin export --alias first --out", settings).ok().strip();
        operator.run("key create first").ok();
        String init = "ca init --caname " + name + " --tokenType " + CosealCryptoToken.class.getName()
                + " --keyspec ML-DSA-65 --keytype ML-DSA-65 -s ML-DSA-65 -v 3650 --policy null --dn " + dn
                + " --tokenprop";
        assertThat(ejbca.run(init, settings, "--tokenPass", "wrong").all()).contains("PIN is wrong");
        Approver approver = new Approver(operator);
        try (approver) {
            ejbca.run(init, settings, "--tokenPass", pin).ok();
            ejbca.run("cryptotoken generatekey --alias second --keyspec ML-DSA-87 --token " + name)
                    .ok();
        }
        say("approved", approver.approved());
        assertThat(say("keys", ejbca.run("cryptotoken listkeys --token " + name).ok()))
                .contains("first", "second", "ML-DSA-87");
        Path ca = operator.newFile();
        ejbca.run("ca getcacert --caname " + name + " -f", ca).ok();

        Path leaf = issue(operator, ca);
        awaitOcsp(ca, leaf, "good");
        ejbca.run("ra revokecert -r 1 --dn " + dn + " -s " + Operator.serialOf(leaf))
                .ok();
        ejbca.run("ca createcrl --caname " + name).ok();
        Path crl = operator.newFile();
        ejbca.run("ca getcrl -pem --caname " + name + " -f", crl).ok();
        assertThat(say(
                        "CRL",
                        Tool.openssl()
                                .run("verify -crl_check -CAfile", ca, "-CRLfile", crl, leaf)
                                .all()))
                .contains("certificate revoked");
        awaitOcsp(ca, leaf, "revoked");

        Cluster cluster = operator.cluster();
        cluster.kill(1);
        say("killed", "node 1");
        issue(operator, ca);
        cluster.kill(2);
        say("killed", "node 2");
        awaitToken("offline");
        assertThat(say("issuing", request(operator, operator.newFile()).all())).containsIgnoringCase("offline");
        cluster.up();
        awaitToken("active");
        awaitOcsp(ca, issue(operator, ca), "good");
        say("audit", operator.run("audit verify").ok());
    }

    private Path issue(Operator operator, Path ca) {
        Path leaf = operator.newFile();
        request(operator, leaf).ok();
        say(
                "issued",
                Tool.openssl().run("verify -check_ss_sig -CAfile", ca, leaf).ok());
        return leaf;
    }

    private Result request(Operator operator, Path leaf) {
        String user = "user-" + Bytes.random(4).hex();
        ejbca.run("ra addendentity --type 1 --token USERGENERATED --password enrol-1234 --caname " + name
                        + " --username " + user + " --dn CN=" + user)
                .ok();
        return ejbca.run(
                "createcert --password enrol-1234 --username " + user + " -c",
                operator.request("/CN=" + user),
                "-f",
                leaf);
    }

    /** EJBCA takes up a new CA only when its OCSP cache expires, by default after 300 seconds. */
    private void awaitOcsp(Path ca, Path leaf, String status) {
        Supplier<String> ask = () -> Tool.openssl()
                .run("ocsp -url " + publicWeb + "status/ocsp -CAfile", ca, "-issuer", ca, "-cert", leaf)
                .all();
        Operator.await("OCSP", Duration.ofMinutes(6), () -> ask.get().contains("Response verify OK"));
        assertThat(say("OCSP", ask.get())).contains("Response verify OK", ": " + status);
    }

    private void awaitToken(String status) {
        Operator.await(
                "the token",
                () -> ejbca.run("cryptotoken list")
                        .all()
                        .lines()
                        .anyMatch(line -> line.contains(name) && line.contains(" " + status)));
        say("token", status);
    }

    private static String say(String step, Object outcome) {
        System.out.println(
                step + ": " + outcome.toString().strip().lines().limit(4).collect(joining(" | ")));
        return outcome.toString();
    }
}

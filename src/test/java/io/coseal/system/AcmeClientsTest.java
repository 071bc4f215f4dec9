package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.node.acme.LoopbackDns;
import io.coseal.signer.cluster.LocalSetup;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Unchanged certbot and lego, against a CA under {@code --proof caller}. */
@ExtendWith(LocalServers.class)
class AcmeClientsTest {
    @TempDir
    private Path folder;

    @Test
    void certbotGetsRenewsAndRevokesByHttpAndDns(Operator operator, @TempDir Path zone) throws IOException {
        Tool program = Tool.named("certbot", Tool.CACHE.resolve("python/bin"));
        Path root = operator.createCa("certbot", "--proof", "caller");
        try (LoopbackDns dns = new LoopbackDns(zone)) {
            int port = LocalSetup.freePorts(1).get(0);
            String directory = operator.run("acme enable --ca certbot --network 127.0.0.1 --resolver " + dns.address()
                            + " --http-port " + port)
                    .ok()
                    .strip();
            Tool certbot = program.with("REQUESTS_CA_BUNDLE", new ServiceTls(operator).file())
                    .with("no_proxy", "*");
            String common = " -n --agree-tos --server " + directory + " --config-dir " + folder + " --work-dir "
                    + folder + " --logs-dir " + folder;

            certbot.run("certonly --standalone --http-01-address 127.0.0.1 --http-01-port " + port + " -d www.a.test"
                            + common)
                    .ok();
            certbot.run("renew --force-renewal --no-random-sleep-on-renew" + common)
                    .ok();
            certbot.run(
                            "certonly --manual --preferred-challenges dns --key-type rsa --cert-name all -d *.a.test -d a.test"
                                    + common,
                            "--manual-auth-hook",
                            "echo $CERTBOT_VALIDATION >> " + zone + "/_acme-challenge.$CERTBOT_DOMAIN.TXT")
                    .ok();
            Path first = folder.resolve("archive/www.a.test/cert1.pem");
            Path wildcard = folder.resolve("live/all/cert.pem");
            certbot.run("revoke --no-delete-after-revoke --reason superseded --cert-path " + first + common)
                    .ok();
            Tool.openssl()
                    .run("verify -verify_hostname any.a.test -CAfile", root, wildcard)
                    .ok();
            certbot.run("revoke --no-delete-after-revoke --reason keycompromise --cert-path " + wildcard
                            + " --key-path " + folder.resolve("live/all/privkey.pem") + common)
                    .ok();

            RelyingParty party = new RelyingParty(operator);
            Path renewed = folder.resolve("archive/www.a.test/cert2.pem");
            party.verifyByCrl(renewed, root, root).ok();
            RelyingParty.lint(renewed);
            assertThat(party.askOcsp(first, root, root)).contains("superseded");
            assertThat(party.askOcsp(wildcard, root, root)).contains("keyCompromise");
        }
    }

    @Test
    void legoGetsRenewsAndRevokesByTlsAlpnBelowAnIntermediate(Operator operator, @TempDir Path zone)
            throws IOException {
        Tool program = Tool.named("lego");
        Path root = operator.createCa("lego-root");
        Path issuer = operator.createCa("lego", "--parent", "lego-root", "--proof", "caller");
        try (LoopbackDns dns = new LoopbackDns(zone)) {
            int port = LocalSetup.freePorts(1).get(0);
            String directory = operator.run("acme enable --ca lego --network 127.0.0.1 --resolver " + dns.address()
                            + " --tls-port " + port)
                    .ok()
                    .strip();
            Tool lego = program.with("LEGO_CA_CERTIFICATES", new ServiceTls(operator).file());
            String common = "--accept-tos --email ops@a.test --server " + directory + " --path " + folder
                    + " -d www.a.test --tls --tls.port 127.0.0.1:" + port;
            Path chain = folder.resolve("certificates/www.a.test.crt");

            lego.run(common + " run").ok();
            String first = Operator.serialOf(chain);
            lego.run(common + " renew --days 100 --no-random-sleep").ok();
            assertThat(Operator.serialOf(chain)).isNotEqualTo(first);
            Tool.openssl()
                    .run("verify -x509_strict -verify_hostname www.a.test -CAfile", root, "-untrusted", chain, chain)
                    .ok();
            lego.run(common + " revoke --keep").ok();

            assertThat(new RelyingParty(operator)
                            .verifyByCrl(chain, root, issuer)
                            .all())
                    .contains("certificate revoked");
            assertThat(operator.run("audit log --ca lego").ok()).containsPattern("issued .* acme-[0-9a-f]{32}  ");
        }
    }
}

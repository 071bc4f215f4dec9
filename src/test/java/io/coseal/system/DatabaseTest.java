package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.wire.statement.Helper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** The database of a service that runs as a process, on a copy of what the first release stored. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DatabaseTest {
    private static Path files;
    private static Operator operator;
    private static Path request;

    @BeforeAll
    static void start(@TempDir Path copy) throws IOException {
        files = copy;
        FileSystemUtils.copyRecursively(FixturesTest.STORED, copy);
        operator = new Operator(new HomeFolder(copy.resolve("cluster")));
        FileSystemUtils.deleteRecursively(
                operator.home().helper(Helper.PROVIDER).path());
        FileSystemUtils.deleteRecursively(
                operator.home().helper(Helper.COMBINER).path());
        operator.run("cluster up").ok();
        request = operator.request("/CN=new.example.com");
    }

    @AfterAll
    static void stop() {
        operator.run("cluster down").ok();
    }

    /** A limit on the size of files stands in for the disk, as only root could mount a small one. */
    @Test
    @Order(1)
    void afterWritesHaveFailedTheSameProcessGoesOn() {
        long pid = new LocalCluster(operator.home()).service().pid().orElseThrow();
        String serial = Operator.serialOf(operator.save("issue --ca root --csr", request));
        Tool.named("prlimit").run("--pid " + pid + " --fsize=1:").ok();

        assertThat(operator.run("revoke --ca root --serial " + serial).refused())
                .contains("cannot use its database");
        assertThat(operator.run("cert list --ca root --status valid").ok()).contains(serial);
        Tool.named("prlimit").run("--pid " + pid + " --fsize=unlimited:").ok();

        operator.run("revoke --ca root --serial " + serial).ok();
        assertThat(Tool.openssl()
                        .run("crl -noout -text -in", operator.save("crl --ca root"))
                        .ok())
                .containsIgnoringCase(serial);
        assertThat(new LocalCluster(operator.home()).service().pid()).contains(pid);
    }

    @Test
    @Order(2)
    void aMoveToPostgresKeepsEveryRecordAndNeedsNoFurtherStep() throws IOException {
        List<String> listings = List.of("cert list --ca root", "key list", "ca list", "ca cert root", "crl --ca root");
        List<String> before =
                listings.stream().map(command -> operator.run(command).ok()).toList();
        assertThat(move(operator, "jdbc:h2:mem:").refused()).contains("jdbc:postgresql://");
        try (Postgres postgres = Postgres.start()) {
            Operator stranger = new Operator(new HomeFolder(files.resolve("ann")));
            assertThat(move(stranger, postgres.url()).refused()).contains("Stop it first");

            move(operator, postgres.url()).ok();

            assertThat(listings).map(command -> operator.run(command).ok()).isEqualTo(before);
            String serial = Operator.serialOf(operator.save("issue --ca root --csr", request));
            operator.run("revoke --ca root --serial " + serial).ok();
            assertThat(operator.run("cert list --ca root --status revoked --name NEW.example")
                            .ok())
                    .contains(serial);
            assertThat(Tool.openssl()
                            .run("crl -noout -text -in", operator.save("crl --ca root"))
                            .ok())
                    .containsIgnoringCase(serial);
            operator.run("key refresh root --every 30d").ok();
            try (Database database = Database.postgres(postgres.url())) {
                assertThat(new CertificateRepository(database, Clock.systemUTC()).find("root", serial))
                        .isPresent();
            }
            assertThat(move(operator, postgres.url()).err()).contains("uses that database already");
            operator.run("cluster down").ok();
            assertThat(move(operator, postgres.url() + "&ApplicationName=other").refused())
                    .contains("holds a service's records already");
        }
    }

    private static Result move(Operator by, String url) {
        return by.run("service move-database --dir", operator.home().service().path(), "--to", url);
    }
}

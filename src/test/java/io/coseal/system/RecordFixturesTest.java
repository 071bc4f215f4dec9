package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.node.audit.AuditLog;
import io.coseal.node.record.Bucket;
import io.coseal.node.record.RecordDatabase;
import io.coseal.node.record.RecordKeeper;
import io.coseal.node.record.RecordSet;
import io.coseal.node.store.NodeFolder;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.EntryRepository;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each version of the record's formats stored still opens. It is that of the first release's fixtures, after an upgrade. */
class RecordFixturesTest {
    private static final Path FIXTURES = Path.of(System.getProperty("coseal.root"), "src/test/fixtures");
    private static final String REVOKED = Operator.serialOf(FIXTURES.resolve("v1/revoked.pem"));

    @ParameterizedTest
    @ValueSource(strings = {"record-v1", "record-v2"})
    void aNodeAndARestoredServiceHoldTheSameEntriesAndTheRevocation(String version, @TempDir Path folder)
            throws IOException {
        new Operator(new HomeFolder(folder))
                .run(
                        "service restore",
                        FIXTURES.resolve(version).resolve("service.backup"),
                        "--recovery-key",
                        FIXTURES.resolve("v1/recovery-key.json"),
                        "--dir",
                        folder.resolve("service"),
                        "--key-file",
                        folder.resolve("key"))
                .ok();
        Files.copy(FIXTURES.resolve(version).resolve("record.db"), folder.resolve("record.db"));
        LocalIdentity node = LocalIdentity.in(new HomeFolder(FIXTURES.resolve("v1/cluster")).node(1));
        Clock clock = Clock.systemUTC();

        try (Database service = Database.of(new ServiceFolder(folder.resolve("service")));
                RecordDatabase record = new RecordDatabase(new NodeFolder(folder))) {
            RecordKeeper keeper = new RecordKeeper(
                    node, record, new AuditLog(folder.resolve("audit"), node, clock), deletion -> {}, clock);
            RecordSet copy = new EntryRepository(service, new CertificateRepository(service, clock));

            assertThat(keeper.history("root", REVOKED)
                            .unverified(Statement.History.class)
                            .revocation())
                    .isPresent()
                    .isEqualTo(new RevocationRepository(service).find("root", REVOKED));
            assertThat(new SettingRepository(service, node.roster()).credential("team"))
                    .isPresent();
            for (Bucket bucket : Bucket.ALL) {
                assertThat(keeper.entries().page(bucket.kind(), keeper.entries().ids(bucket)))
                        .isEqualTo(copy.page(bucket.kind(), copy.ids(bucket)));
            }
        }
    }
}

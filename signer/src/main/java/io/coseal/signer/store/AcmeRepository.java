package io.coseal.signer.store;

import io.coseal.wire.json.Json;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** ACME's accounts and orders. A row changes only from the state that its writer read, so replicas need no lock. */
@Component
public record AcmeRepository(Database database, Clock clock) {
    /** So that a client can still read why its order failed. */
    private static final Duration KEPT_AFTER_EXPIRY = Duration.ofDays(1);

    /** False if the key has an account already. */
    public boolean add(AcmeAccount account, String keyFingerprint) {
        return database.write(
                        "INSERT INTO acme_account VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                        account.id(),
                        account.ca(),
                        keyFingerprint,
                        account)
                == 1;
    }

    /** False if the account has changed meanwhile, or another has the key. */
    public boolean replace(AcmeAccount old, AcmeAccount next, String keyFingerprint) {
        String statement = """
                UPDATE acme_account SET key_fingerprint = ?, content = ? WHERE id = ? AND content = ?
                AND NOT EXISTS (SELECT 1 FROM acme_account WHERE ca = ? AND key_fingerprint = ? AND id <> ?)""";
        return database.write(statement, keyFingerprint, next, old.id(), old, old.ca(), keyFingerprint, old.id()) == 1;
    }

    public Optional<AcmeAccount> account(String ca, String id) {
        return database.first(
                as(AcmeAccount.class), "SELECT content FROM acme_account WHERE ca = ? AND id = ?", ca, id);
    }

    public Optional<AcmeAccount> accountWithKey(String ca, String keyFingerprint) {
        return database.first(
                as(AcmeAccount.class),
                "SELECT content FROM acme_account WHERE ca = ? AND key_fingerprint = ?",
                ca,
                keyFingerprint);
    }

    /** @param replacedSerial of the certificate that the order says it replaces */
    public void add(AcmeOrder order, Optional<String> replacedSerial) {
        Instant end = order.expires().plus(KEPT_AFTER_EXPIRY);
        database.durably(() -> {
            for (int place = 0; place < order.identifiers().size(); place++) {
                database.write(
                        "INSERT INTO acme_authorization VALUES (?, ?, ?, ?)",
                        order.id(),
                        place,
                        end,
                        AcmeAuthorization.pending(order.identifiers().get(place)));
            }
            return database.write(
                    "INSERT INTO acme_order VALUES (?, ?, NULL, ?, ?, ?)",
                    order.id(),
                    order.account(),
                    replacedSerial,
                    end,
                    order);
        });
    }

    /** The order stays while its certificate lasts, as it says whose that is. */
    public void complete(AcmeOrder order, Instant notAfter) {
        database.write(
                "UPDATE acme_order SET serial = ?, kept_until = ?, content = ? WHERE id = ?",
                order.serial(),
                notAfter.plus(KEPT_AFTER_EXPIRY),
                order,
                order.id());
    }

    public Optional<AcmeOrder> order(String id) {
        return database.first(as(AcmeOrder.class), "SELECT content FROM acme_order WHERE id = ?", id);
    }

    public Optional<AcmeOrder> orderOfCertificate(String serial) {
        return database.first(as(AcmeOrder.class), "SELECT content FROM acme_order WHERE serial = ?", serial);
    }

    /** Newest first. */
    public List<AcmeOrder> ordersOf(AcmeAccount account, int most) {
        return database.list(
                as(AcmeOrder.class),
                "SELECT content FROM acme_order WHERE account = ? ORDER BY id DESC LIMIT ?",
                account.id(),
                most);
    }

    public boolean isReplaced(String serial) {
        return database.number("SELECT COUNT(*) FROM acme_order WHERE replaces = ? AND serial IS NOT NULL", serial) > 0;
    }

    public List<AcmeAuthorization> authorizationsOf(AcmeOrder order) {
        return database.list(
                as(AcmeAuthorization.class),
                "SELECT content FROM acme_authorization WHERE order_id = ? ORDER BY place",
                order.id());
    }

    public Optional<AcmeAuthorization> authorization(AcmeOrder order, int place) {
        return database.first(
                as(AcmeAuthorization.class),
                "SELECT content FROM acme_authorization WHERE order_id = ? AND place = ?",
                order.id(),
                place);
    }

    /** False if it has changed meanwhile. */
    public boolean replace(AcmeOrder order, int place, AcmeAuthorization old, AcmeAuthorization next) {
        return database.write(
                        "UPDATE acme_authorization SET content = ? WHERE order_id = ? AND place = ? AND content = ?",
                        next,
                        order.id(),
                        place,
                        old)
                == 1;
    }

    @Scheduled(initialDelay = 10, fixedDelay = 10, timeUnit = TimeUnit.MINUTES)
    public void removeExpired() {
        database.write("DELETE FROM acme_authorization WHERE kept_until < ?", clock.instant());
        database.write("DELETE FROM acme_order WHERE kept_until < ?", clock.instant());
    }

    private static <T> Database.RowReader<T> as(Class<T> type) {
        return row -> Json.read(row.getString(1), type);
    }
}

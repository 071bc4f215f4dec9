package io.coseal.node.record;

import io.coseal.wire.json.Json;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;

/** What the administrators have decided, as far as a node has it on record: the built-in CAs, and the settings. */
record AuthorityIndex(RecordDatabase database, Roster roster) {
    void add(Fact.Ca ca) {
        String statement =
                "INSERT INTO ca VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET stands = stands OR excluded.stands";
        KeyRecord key = ca.key();
        database.write(statement, key.name(), ca.name(), key.publicKey(), key, roster.stands(ca.charter()));
    }

    /** Empty for a key that outside CA software uses. More than one only if the administrators approved that. */
    List<String> casOf(String key) {
        return database.list(
                row -> row.getString(1), "SELECT DISTINCT name FROM ca WHERE key_name = ? ORDER BY name", key);
    }

    List<KeyRecord> keysNamed(String key) {
        return database.list(
                row -> Json.read(row.getString(1), KeyRecord.class),
                "SELECT key_record FROM ca WHERE key_name = ?",
                key);
    }

    /** Retired administrators' keys can pass any key off as a built-in CA's. That must not give the service a use of it. */
    boolean isSurelyBuiltIn(String key) {
        return database.first(row -> true, "SELECT 1 FROM ca WHERE key_name = ? AND stands", key)
                .isPresent();
    }

    void put(Proposal decision) {
        database.write(
                "REPLACE INTO setting VALUES (?, ?, ?)",
                decision.act().setting().orElseThrow(),
                decision.sequence(),
                decision.act());
    }

    /** That of the decision in force on the same setting, or the lowest. */
    long sequenceOn(Act act) {
        return database.first(
                        row -> row.getLong(1),
                        "SELECT sequence FROM setting WHERE name = ?",
                        act.setting().orElseThrow())
                .orElse(Long.MIN_VALUE);
    }

    /** Each as its name and sequence, in order. */
    List<String> settings() {
        return database.list(row -> row.getString(1), "SELECT name || ' ' || sequence FROM setting ORDER BY name");
    }

    Optional<Credential> credential(String name) {
        return setting(Act.AddCredential.settingOf(name))
                .flatMap(act ->
                        act instanceof Act.AddCredential added ? Optional.of(added.credential()) : Optional.empty());
    }

    /** The name of the key's CA, if that is retired. */
    Optional<String> retiredCaOf(String key) {
        return casOf(key).stream()
                .filter(ca ->
                        setting(new Act.RetireCa(ca).setting().orElseThrow()).isPresent())
                .findFirst();
    }

    boolean mayPartition(String key) {
        return casOf(key).stream()
                .allMatch(ca -> setting(new Act.PartitionCrls(ca).setting().orElseThrow())
                        .isPresent());
    }

    /** One for each chain that a CA has had. */
    private Stream<Fact.Ca> facts() {
        return database
                .list(
                        row -> (Fact.Ca)
                                Json.read(row.getString(1), Entry.Stated.class).fact(),
                        "SELECT body FROM entry WHERE kind = ?",
                        Entry.Kind.CA.name())
                .stream();
    }

    /** Of a key that is on record as that CA's. */
    String addressOf(String ca, String key) {
        int generation = facts().filter(
                        fact -> fact.name().equals(ca) && fact.key().name().equals(key))
                .findFirst()
                .orElseThrow()
                .generation();
        return Act.NewCa.address(ca, generation);
    }

    boolean isBuiltInName(X500Name issuer) {
        return facts().flatMap(fact -> fact.chain().stream().limit(1))
                .anyMatch(own -> Names.same(
                        issuer,
                        Der.parse(own.toArray(), org.bouncycastle.asn1.x509.Certificate::getInstance)
                                .getSubject()));
    }

    Optional<AcmePolicy> acmePolicy(String ca) {
        return setting(Act.SetAcme.settingOf(ca)).flatMap(act -> ((Act.SetAcme) act).policy());
    }

    boolean needsQuorumToRevoke(String caSerial) {
        return setting(Act.RequireRevocationQuorum.SETTING)
                .map(act -> !((Act.RequireRevocationQuorum) act).earlier().contains(caSerial))
                .orElse(roster.current().wasFoundedWithRevocationQuorum());
    }

    private Optional<Act> setting(String name) {
        return database.first(
                row -> Json.read(row.getString(1), Act.class), "SELECT act FROM setting WHERE name = ?", name);
    }
}

package io.coseal.signer.store;

import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The administrators' decisions that are in force: on credentials, on ACME and EST, on retired CAs and deleted keys, and on revoking a CA. */
@Component
public record SettingRepository(Database database, Roster roster) {
    /** Does nothing if a later decision on the same setting is stored. */
    public void put(Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        String statement = """
                INSERT INTO setting VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE
                SET sequence = excluded.sequence, approval = excluded.approval WHERE setting.sequence < excluded.sequence""";
        database.write(statement, proposal.act().setting().orElseThrow(), proposal.sequence(), approval);
        if (proposal.act() instanceof Act.DeleteKey deletion) {
            database.write(
                    "DELETE FROM signing_key WHERE name = ?", deletion.name().toLowerCase(Locale.ROOT));
        }
    }

    /** Expired or not. */
    public Optional<Credential> credential(String name) {
        return Optional.of(name)
                .filter(Text::isName)
                .flatMap(plain -> find(Act.AddCredential.settingOf(plain)))
                .flatMap(SettingRepository::credentialIn);
    }

    /** The approval of each, by name. */
    public List<Signed> credentials() {
        return database.list(SettingRepository::read, "SELECT approval FROM setting ORDER BY name").stream()
                .filter(approval -> credentialIn(approval).isPresent())
                .toList();
    }

    public Optional<AcmePolicy> acmePolicy(String ca) {
        return find(Act.SetAcme.settingOf(ca))
                .flatMap(approval ->
                        ((Act.SetAcme) approval.unverified(Proposal.class).act()).policy());
    }

    public boolean servesEst(String ca) {
        return find(Act.SetEst.settingOf(ca))
                .filter(approval -> approval.unverified(Proposal.class).act().equals(new Act.SetEst(ca, true)))
                .isPresent();
    }

    public boolean needsQuorumToRevokeCas() {
        return roster.current().wasFoundedWithRevocationQuorum()
                || find(Act.RequireRevocationQuorum.SETTING).isPresent();
    }

    /** Of a revocation that the service has made already. */
    public boolean needsQuorumFor(String caSerial) {
        return find(Act.RequireRevocationQuorum.SETTING)
                .map(approval -> (Act.RequireRevocationQuorum)
                        approval.unverified(Proposal.class).act())
                .map(act -> !act.earlier().contains(caSerial))
                .orElse(roster.current().wasFoundedWithRevocationQuorum());
    }

    static boolean isDecided(Database database, String setting) {
        return database.number("SELECT COUNT(*) FROM setting WHERE name = ?", setting) > 0;
    }

    private Optional<Signed> find(String setting) {
        return database.first(SettingRepository::read, "SELECT approval FROM setting WHERE name = ?", setting);
    }

    private static Optional<Credential> credentialIn(Signed approval) {
        return approval.unverified(Proposal.class).act() instanceof Act.AddCredential added
                ? Optional.of(added.credential())
                : Optional.empty();
    }

    private static Signed read(ResultSet row) throws SQLException {
        return Json.read(row.getString(1), Signed.class);
    }
}

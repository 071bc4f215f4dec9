package io.coseal.wire.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.ServiceAddress;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RosterTest {
    private static final Bytes CLUSTER = Bytes.random(16);
    private static final Map<String, Identity> ALL = Stream.of(
                    "n1", "n2", "n3", "ann", "bob", "cy", "dee", "ejbca", "service")
            .collect(Collectors.toMap(name -> name, Identity::generate));
    private static final Roster ROSTER = Roster.of(Roster.History.draft(members(0, "ann", "bob", "cy")));

    private final Proposal proposal =
            Proposal.of(ROSTER.cluster(), Optional.empty(), 0, new Act.ClearQuarantine(), Instant.now());

    @Test
    void twoAdministratorsMakeAQuorum() {
        assertThat(ROSTER.approved(signed(proposal, "ann", "cy"), Instant.now()))
                .isEqualTo(proposal);
    }

    @Test
    void repeatsRequestersNodesAndImpostorsDoNotCount() {
        Signed byAnn = signed(proposal, "ann");
        Signed twice = new Signed(
                byAnn.statement(),
                List.of(byAnn.endorsements().get(0), byAnn.endorsements().get(0)));
        for (Signed tooFew : List.of(
                twice,
                signed(proposal, "ann", "ejbca", "n1"),
                byAnn.merge(Identity.generate("bob").sign(proposal)))) {
            assertThatThrownBy(() -> ROSTER.approved(tooFew, Instant.now())).hasMessageContaining("and has 1");
        }
    }

    @Test
    void anApprovalHoldsOnlyForItsBytesItsClusterAndItsTime() {
        Instant now = Instant.now();
        Signed moved = new Signed(
                Bytes.of(Json.bytes(like(ROSTER.cluster(), 5, proposal.expires()))),
                signed(proposal, "ann", "bob").endorsements());
        assertThatThrownBy(() -> ROSTER.approved(moved, Instant.now())).hasMessageContaining("and has 0");
        Map.of(
                        like(Bytes.random(16), 1, proposal.expires()),
                        "another cluster",
                        like(ROSTER.cluster(), 1, now.minusSeconds(1)),
                        "expired",
                        like(ROSTER.cluster(), 1, now.plus(Duration.ofDays(30))),
                        "too far ahead",
                        like(ROSTER.cluster(), Long.MAX_VALUE, proposal.expires()),
                        "in the future")
                .forEach((wrong, why) -> assertThatThrownBy(
                                () -> ROSTER.approved(signed(wrong, "ann", "bob"), Instant.now()))
                        .hasMessageContaining(why));
    }

    @Test
    void aTokenNamesItsCallerAndOnlyCallersHaveOne() {
        assertThat(AccessToken.verify(
                        AccessToken.issue(
                                ALL.get("ejbca"), ROSTER, Instant.now().plus(Duration.ofMinutes(1)), false),
                        ROSTER,
                        name -> Optional.empty(),
                        true,
                        Instant.now()))
                .isEqualTo(known("ejbca"));
        for (String bad : List.of(
                "",
                "a.b",
                "a.b.!",
                AccessToken.issue(ALL.get("n1"), ROSTER, Instant.now().plus(Duration.ofMinutes(1)), false),
                AccessToken.issue(ALL.get("ann"), ROSTER, Instant.now().plus(Duration.ofSeconds(-1)), false))) {
            assertThat(catchThrowableOfType(
                                    CosealException.class,
                                    () -> AccessToken.verify(
                                            bad, ROSTER, name -> Optional.empty(), false, Instant.now()))
                            .problem())
                    .isEqualTo(Problem.UNAUTHENTICATED);
        }
    }

    @Test
    void aKeyExistsOnlyOnTheWordOfAllItsNodes() {
        KeyRecord key = new KeyRecord(
                ROSTER.cluster(),
                0,
                "k",
                new KeySpec(Algorithm.ML_DSA_44, KeySpec.SigningMode.FAST, KeySpec.Purpose.CA, TrustModel.MAJORITY, 1),
                List.of(1, 2, 3),
                Bytes.EMPTY,
                new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of()),
                false,
                Bytes.EMPTY);
        assertThat(ROSTER.acknowledged(signed(key, "n1", "n2", "n3"))).isEqualTo(key);
        assertThatThrownBy(() -> ROSTER.acknowledged(signed(key, "n1", "n2", "ann")))
                .hasMessageContaining("not signed by all");
        assertThat(key.bindsEverySigningSet(List.of(1, 3))).isTrue();
        assertThat(key.bindsEverySigningSet(List.of(1, 9))).isFalse();
    }

    @Test
    void aRecordMustBeOfTheVeryKeyThatWasApproved() {
        Function<Algorithm, KeySpec> spec = algorithm ->
                new KeySpec(algorithm, KeySpec.SigningMode.FAST, KeySpec.Purpose.CA, TrustModel.MAJORITY, 1);
        Supplier<Signed> approval = () -> signed(
                Proposal.of(
                        ROSTER.cluster(),
                        Optional.of("k"),
                        0,
                        new Act.CreateKey(spec.apply(Algorithm.ML_DSA_65), List.of(1, 2, 3), Optional.empty()),
                        Instant.now()),
                "ann",
                "bob");
        Signed charter = approval.get();
        Function<Algorithm, Signed> record = algorithm -> signed(
                new KeyRecord(
                        ROSTER.cluster(),
                        0,
                        "k",
                        spec.apply(algorithm),
                        List.of(1, 2, 3),
                        charter.digest(),
                        new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of()),
                        false,
                        Bytes.EMPTY),
                "n1",
                "n2",
                "n3");
        assertThat(ROSTER.chartered(record.apply(Algorithm.ML_DSA_65), charter).name())
                .isEqualTo("k");
        assertThatThrownBy(() -> ROSTER.chartered(record.apply(Algorithm.ML_DSA_44), charter))
                .hasMessageContaining("not of a key that");
        assertThatThrownBy(() -> ROSTER.chartered(record.apply(Algorithm.ML_DSA_65), approval.get()))
                .hasMessageContaining("not of a key that");
    }

    @Test
    void aRosterIsFoundedByAllAndChangedByTheQuorumBeforeTheChange() {
        Roster.History founded = new Roster.History(
                signed(members(0, "ann", "bob", "cy"), "n1", "n2", "n3", "service", "ann", "bob", "cy"), List.of());
        assertThatThrownBy(() -> Roster.verified(new Roster.History(
                        signed(members(0, "ann", "bob", "cy"), "n1", "n3", "service", "ann", "bob", "cy"), List.of())))
                .hasMessageContaining("not signed by n2");
        Proposal change = Proposal.of(
                ROSTER.cluster(), Optional.empty(), 0, new Act.SetRoster(members(1, "cy", "dee")), Instant.now());
        assertThatThrownBy(() -> Roster.verified(founded.then(signed(change, "cy", "dee"))))
                .hasMessageContaining("not approved");
        Roster.History changed = founded.then(signed(change, "ann", "cy"));
        assertThatThrownBy(() -> Roster.verified(changed.then(signed(change, "cy", "dee"))))
                .hasMessageContaining("overtaken");

        Roster later = Roster.verified(changed);
        assertThat(later.approved(signed(proposal, "cy", "dee"), Instant.now())).isEqualTo(proposal);
        assertThat(later.approvedOnce(signed(proposal, "ann", "bob"))).isEqualTo(proposal);
        assertThatThrownBy(() -> later.approved(signed(proposal, "ann", "bob"), Instant.now()))
                .hasMessageContaining("and has 0");
    }

    @Test
    void aTokenForReadingChangesNothing() {
        String token = AccessToken.issue(ALL.get("ann"), ROSTER, Instant.now().plus(Duration.ofMinutes(1)), true);
        assertThat(AccessToken.verify(token, ROSTER, name -> Optional.empty(), false, Instant.now()))
                .isEqualTo(known("ann"));
        assertThatThrownBy(() -> AccessToken.verify(token, ROSTER, name -> Optional.empty(), true, Instant.now()))
                .hasMessageContaining("only for reading");
    }

    @Test
    void aHistoryThatForksOrHoldsAnotherActIsNotFollowed() {
        Function<String, Roster.History> adding = name -> ROSTER.history()
                .then(signed(
                        Proposal.of(
                                ROSTER.cluster(),
                                Optional.empty(),
                                0,
                                new Act.SetRoster(members(1, "ann", name)),
                                Instant.now()),
                        "ann",
                        "bob"));
        Roster roster = Roster.of(ROSTER.history());

        assertThatThrownBy(() -> roster.follow(ROSTER.history().then(signed(proposal, "ann", "bob"))))
                .hasMessageContaining("some other act");
        roster.follow(adding.apply("cy"));
        assertThatThrownBy(() -> roster.follow(adding.apply("dee"))).hasMessageContaining("different histories");
    }

    @Test
    void aChangeIsOfThisClusterAndIsStored(@TempDir Path folder) {
        Path file = folder.resolve("roster.json");
        DurableFiles.write(file, ROSTER.history());
        Membership next = members(1, "cy", "dee");
        Membership foreign = Json.read(
                Json.write(next).replace(Json.write(CLUSTER), Json.write(Bytes.random(16))), Membership.class);
        Consumer<Membership> follow = members -> Roster.read(file)
                .follow(ROSTER.history()
                        .then(signed(
                                Proposal.of(
                                        ROSTER.cluster(),
                                        Optional.empty(),
                                        0,
                                        new Act.SetRoster(members),
                                        Instant.now()),
                                "ann",
                                "bob")));

        assertThatThrownBy(() -> follow.accept(foreign)).hasMessageContaining("not approved");
        follow.accept(next);

        Roster later = Roster.read(file);
        assertThat(later.current()).isEqualTo(next);
        assertThat(later.wasSignedByAnAdministrator(signed(proposal, "ann"))).isTrue();
        assertThat(later.wasSignedByAnAdministrator(signed(proposal, "service", "n1")))
                .isFalse();
        assertThatThrownBy(() -> later.approvedOnce(signed(proposal, "ann", "dee")))
                .hasMessageContaining("and has 1");
    }

    @Test
    void aRecordIsOfAKnownGenerationOfItsChartersKeyAndSignedByItsCustodians() {
        KeySpec spec = new KeySpec(
                Algorithm.ML_DSA_44,
                KeySpec.SigningMode.FAST,
                KeySpec.Purpose.CA,
                TrustModel.CUSTODIAN,
                1,
                Optional.of(new CustodianCommittee(List.of(known("dee"), known("ejbca")), 2, 60)));
        Signed charter = signed(
                Proposal.of(
                        ROSTER.cluster(),
                        Optional.of("k"),
                        0,
                        new Act.CreateKey(spec, List.of(1, 2), Optional.empty()),
                        Instant.now()),
                "ann",
                "bob");
        KeyRecord.Epoch epoch = new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of());
        BiFunction<Integer, String, KeyRecord> key = (generation, name) -> new KeyRecord(
                CLUSTER, generation, name, spec, List.of(1, 2), charter.digest(), epoch, false, Bytes.EMPTY);

        assertThat(ROSTER.isChartered(signed(key.apply(0, "k"), "n1", "n2", "dee", "ejbca"), charter))
                .isTrue();
        assertThat(ROSTER.isChartered(signed(key.apply(0, "k"), "n1", "n2", "dee"), charter))
                .isFalse();
        assertThat(List.of(key.apply(-1, "k"), key.apply(1, "k"), key.apply(0, "other")))
                .noneMatch(wrong -> ROSTER.isChartered(signed(wrong, "n1", "n2", "dee", "ejbca"), charter));
    }

    private static Membership members(int generation, String... administrators) {
        return new Membership(
                CLUSTER,
                generation,
                IntStream.rangeClosed(1, 3)
                        .mapToObj(id -> new NodeEntry(id, "localhost", id, known("n" + id)))
                        .toList(),
                Optional.empty(),
                Optional.empty(),
                List.of(known("service")),
                List.of(known("ejbca")),
                Stream.of(administrators).map(RosterTest::known).toList(),
                List.of(),
                2,
                new Membership.ServiceEndpoints(
                        new ServiceAddress(List.of("https://localhost"), Bytes.EMPTY), "http://localhost"));
    }

    private static Proposal like(Bytes cluster, long sequence, Instant expires) {
        return new Proposal(cluster, Optional.empty(), 0, sequence, expires, new Act.ClearQuarantine());
    }

    private static Signed signed(Statement statement, String... names) {
        return Stream.of(names)
                .map(name -> ALL.get(name).sign(statement))
                .reduce(Signed::merge)
                .orElseThrow();
    }

    private static PublicIdentity known(String name) {
        return ALL.get(name).publicPart();
    }
}

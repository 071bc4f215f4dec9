package io.coseal.wire.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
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
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Serials;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A value that breaks one of its limits cannot be made, and the error says which. */
class InvalidValuesTest {
    private static final Algorithm ALGORITHM = Algorithm.ML_DSA_44;
    private static final List<Integer> TWO = List.of(1, 2);
    private static final List<PublicIdentity> PEOPLE = List.of(named("ann"), named("bob"));
    private static final KeySpec MAJORITY = spec(TrustModel.MAJORITY, 1);
    private static final KeySpec THRESHOLD = spec(TrustModel.THRESHOLD, 1);
    private static final KeySpec CUSTODIAN = new KeySpec(
            ALGORITHM,
            KeySpec.SigningMode.FAST,
            KeySpec.Purpose.RAW,
            TrustModel.CUSTODIAN,
            1,
            Optional.of(new CustodianCommittee(PEOPLE, 2, 60)));
    private static final SignOptions MU = new SignOptions(Bytes.EMPTY, false, true);
    private static final Roster ROSTER = Roster.of(Roster.History.draft(members(TWO, 1)));

    static Stream<Arguments> keys() {
        Optional<Policy> policy = Optional.of(Policy.standard("CN=CA", PermittedNames.ANY));
        Optional<Act.Origin> imported = Optional.of(new Act.Origin(Bytes.EMPTY, "ann"));
        return Stream.of(
                refused("only a custodian key has custodians", () -> spec(TrustModel.CUSTODIAN, 1)),
                refused(
                        "fast mode only",
                        () -> new KeySpec(
                                ALGORITHM, KeySpec.SigningMode.STRICT, KeySpec.Purpose.CA, TrustModel.COMBINER, 1)),
                refused("a threshold is from 2 to 63, not 1", () -> spec(TrustModel.THRESHOLD, 0)),
                refused("a threshold is from 2 to 63, not 64", () -> spec(TrustModel.THRESHOLD, 63)),
                refused("1 to 31 compromised nodes, not 0", () -> spec(TrustModel.MAJORITY, 0)),
                refused("1 to 31 compromised nodes, not 32", () -> spec(TrustModel.MAJORITY, 32)),
                refused("moves only between", () -> MAJORITY.withTrustOf(spec(TrustModel.COMBINER, 1))),
                refused("each node once", () -> creation(MAJORITY, List.of(1, 2, 2))),
                refused("exactly two computing nodes", () -> creation(CUSTODIAN, upTo(3))),
                refused("at most 63 nodes", () -> creation(MAJORITY, upTo(64))),
                refused("takes 3 nodes, but there are 2", () -> creation(MAJORITY, TWO)),
                refused("never imported", () -> new Act.CreateKey(CUSTODIAN, TWO, Optional.empty(), imported)),
                refused("only a key of purpose ca", () -> new Act.CreateKey(THRESHOLD, TWO, policy)),
                refused(
                        "each custodian once",
                        () -> new CustodianCommittee(List.of(named("ann"), named("ann")), 2, 60)),
                refused("not 1 of 2", () -> new CustodianCommittee(PEOPLE, 1, 60)),
                refused("not 3 of 2", () -> new CustodianCommittee(PEOPLE, 3, 60)),
                refused(
                        "at most 7 days",
                        () -> new CustodianCommittee(
                                PEOPLE, 2, Duration.ofDays(8).toSeconds())),
                refused("not an ML-DSA-44 public key", () -> ALGORITHM.publicKey(Bytes.random(8))));
    }

    static Stream<Arguments> requests() {
        KeySpec ca = new KeySpec(ALGORITHM, KeySpec.SigningMode.FAST, KeySpec.Purpose.CA, TrustModel.THRESHOLD, 1);
        Signed.Endorsement junk = new Signed.Endorsement("ann", Bytes.EMPTY);
        return Stream.of(
                refused("at most 255 bytes", () -> new SignOptions(Bytes.random(256), false, false)),
                refused("covers the context", () -> new SignOptions(Bytes.random(1), false, true)),
                refused("never signs a bare", () -> key(ca).requireTakes(MU, new byte[64])),
                refused("must see only", () -> key(THRESHOLD).requireTakes(SignOptions.USUAL, new byte[64])),
                refused("64 bytes, not 63", () -> key(THRESHOLD).requireTakes(MU, new byte[63])),
                refused(
                        "at most 16 MiB",
                        () -> Statement.SignRequest.of(
                                ROSTER.cluster(), "k", new byte[(16 << 20) + 1], SignOptions.USUAL, Instant.now())),
                refused(
                        "names a key",
                        () -> Proposal.of(ROSTER.cluster(), Optional.empty(), 0, new Act.Refresh(), Instant.now())),
                refused(
                        "name",
                        () -> Proposal.of(
                                ROSTER.cluster(), Optional.of("../keyring"), 0, new Act.Refresh(), Instant.now())),
                refused("at most 128 signatures", () -> new Signed(Bytes.EMPTY, Collections.nCopies(129, junk))),
                refused(
                        "different statements",
                        () -> new Signed(Bytes.EMPTY, List.of())
                                .merge(ROSTER.history().founding())),
                refused("not a serial number", () -> Serials.parse("0xfg")),
                refused("not a distinguished name", () -> Names.parse("")),
                refused(
                        "name is malformed",
                        () -> Names.format(new X500Name(
                                new RDN[] {new RDN(BCStyle.CN, new DERTaggedObject(40, DERNull.INSTANCE))}))));
    }

    static Stream<Arguments> clusters() {
        return Stream.of(
                refused("2 to 64 nodes, not 1", () -> members(upTo(1), 1)),
                refused("2 to 64 nodes, not 65", () -> members(upTo(65), 1)),
                refused("from 1 to all of them", () -> members(TWO, 0)),
                refused("from 1 to all of them", () -> members(TWO, 3)),
                refused("id is below 998", () -> members(List.of(1, 998), 1)),
                refused("appears twice", () -> members(List.of(1, 1), 1)),
                refused("id from 1 to 999", () -> members(List.of(0, 1), 1)),
                refused("lists no service", () -> new ServiceAddress(List.of(), Bytes.EMPTY)),
                refused("is not a URL", () -> new ServiceAddress(List.of("http://localhost"), Bytes.EMPTY)),
                refused("is not a URL", () -> new ServiceAddress(List.of("https://local host"), Bytes.EMPTY)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"keys", "requests", "clusters"})
    void isRefused(String why, ThrowingCallable making) {
        assertThatThrownBy(making).isInstanceOf(CosealException.class).hasMessageContaining(why);
    }

    @Test
    void anInterruptedPauseEndsAndLeavesTheThreadInterrupted() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> Pause.of(Duration.ofDays(1))).hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
    }

    private static Arguments refused(String why, ThrowingCallable making) {
        return arguments(why, making);
    }

    private static KeySpec spec(TrustModel trust, int tolerance) {
        return new KeySpec(ALGORITHM, KeySpec.SigningMode.FAST, KeySpec.Purpose.RAW, trust, tolerance);
    }

    private static Act creation(KeySpec spec, List<Integer> nodes) {
        return new Act.CreateKey(spec, nodes, Optional.empty());
    }

    private static KeyRecord key(KeySpec spec) {
        KeyRecord.Epoch epoch = new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of());
        return new KeyRecord(Bytes.EMPTY, 0, "k", spec, TWO, Bytes.EMPTY, epoch, false, Bytes.EMPTY);
    }

    private static Membership members(List<Integer> nodes, int quorum) {
        return new Membership(
                Bytes.EMPTY,
                0,
                nodes.stream()
                        .map(id -> new NodeEntry(id, "localhost", 1000 + id, named("n" + id)))
                        .toList(),
                Optional.empty(),
                Optional.empty(),
                List.of(named("service")),
                List.of(),
                PEOPLE,
                List.of(),
                quorum,
                new Membership.ServiceEndpoints(
                        new ServiceAddress(List.of("https://localhost"), Bytes.EMPTY), "http://localhost"));
    }

    private static List<Integer> upTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }

    private static PublicIdentity named(String name) {
        return new PublicIdentity(name, Bytes.random(8));
    }

    @Test
    void aCredentialIsForSomeCa() {
        PublicIdentity holder = new PublicIdentity("team", Bytes.EMPTY);
        assertThatThrownBy(() -> new Credential(
                        holder, List.of(), PermittedNames.ANY, ExcludedNames.NONE, List.of(), Instant.EPOCH))
                .hasMessageContaining("at least one CA");
    }
}

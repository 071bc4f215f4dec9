package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.KEY;
import static io.coseal.node.policy.Samples.OPEN;
import static io.coseal.node.policy.Samples.crl;
import static io.coseal.node.policy.Samples.draft;
import static io.coseal.node.policy.Samples.edit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.ServiceAddress;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who may ask, in which role, and how often. */
class RequestersTest {
    private static final PublicIdentity SERVICE = identity("service");
    private static final PublicIdentity EJBCA = identity("ejbca");
    private static final PublicIdentity OTHER = identity("other");
    private static final PublicIdentity ANN = identity("ann");
    private static final Roster ROSTER = Roster.of(Roster.History.draft(new Membership(
            Bytes.random(16),
            0,
            List.of(new NodeEntry(1, "localhost", 1, identity("n1")), new NodeEntry(2, "localhost", 2, identity("n2"))),
            Optional.empty(),
            Optional.empty(),
            List.of(SERVICE),
            List.of(EJBCA, OTHER),
            List.of(ANN),
            List.of(),
            1,
            new Membership.ServiceEndpoints(
                    new ServiceAddress(List.of("https://localhost"), Bytes.EMPTY), "http://localhost"))));

    @Test
    void onlyListedRequestersAndAdministratorsAreServed() {
        PolicyCheck check = new PolicyCheck(KEY, Policy.forOutsideCa(Draft.ISSUER, "ejbca"), Clock.systemUTC());
        check.requireServes(EJBCA, ROSTER);
        check.requireServes(ANN, ROSTER);
        // A name alone does not make an administrator.
        assertThat(List.of(OTHER, SERVICE, identity("ann")))
                .allSatisfy(caller -> assertThatThrownBy(() -> check.requireServes(caller, ROSTER))
                        .hasMessage("policy rule \"requesters\": " + caller.name() + " may not use this key"));
    }

    @Test
    void aWildcardServesAllAndAnEmptyListOnlyAdministrators() {
        Policy closed = edit(OPEN, "\"requesters\":[\"*\"]", "\"requesters\":[]");
        assertThat(ROSTER.callers()).allMatch(caller -> OPEN.serves(caller.name(), ROSTER.isAdministrator(caller)));
        assertThat(ROSTER.callers())
                .filteredOn(caller -> closed.serves(caller.name(), ROSTER.isAdministrator(caller)))
                .containsExactly(ANN);
    }

    @Test
    void aRoleComesFromTheRosterAndNotFromAName() {
        assertThat(Stream.of(ANN, SERVICE, EJBCA, identity("service"))
                        .map(caller -> PolicyCheck.Role.of(caller, ROSTER)))
                .containsExactly(
                        PolicyCheck.Role.ADMINISTRATOR,
                        PolicyCheck.Role.SERVICE,
                        PolicyCheck.Role.REQUESTER,
                        PolicyCheck.Role.REQUESTER);
    }

    @Test
    void certificatesUseUpTheirOwnRateAndNotThatOfCrls() {
        PolicyCheck check = new PolicyCheck(
                KEY, edit(OPEN, "\"signaturesPerMinute\":6000", "\"signaturesPerMinute\":1"), Clock.systemUTC());
        check.admit(PolicyCheck.parse(draft().encode(), Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER);
        assertThatThrownBy(() -> check.admit(
                        PolicyCheck.parse(draft().encode(), Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER))
                .hasMessageContaining("signaturesPerMinute")
                .isInstanceOfSatisfying(
                        CosealException.class,
                        refusal -> assertThat(refusal.problem()).isEqualTo(Problem.BUSY));
        assertThat(check.admit(PolicyCheck.parse(crl(), Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER))
                .isInstanceOf(ToBeSigned.Crl.class);
    }

    @Test
    void aKeyWithNoPolicyIsToldHowToGetOne() {
        assertThat(PolicyCheck.noPolicy("web")).hasMessageContainingAll("key web has no policy", "coseal policy set");
    }

    private static PublicIdentity identity(String name) {
        return Identity.generate(name).publicPart();
    }
}

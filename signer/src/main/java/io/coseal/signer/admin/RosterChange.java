package io.coseal.signer.admin;

import io.coseal.signer.cluster.Ceremony;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.signer.cluster.MemberCard;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Drafts and proposes the roster's next generation. */
public final class RosterChange {
    private RosterChange() {}

    /** @param added a card with the name of a member replaces that member */
    public static void propose(
            Proposer proposer, List<MemberCard> added, List<String> removed, Optional<Integer> quorum) {
        // First, as the answer brings this client's roster up to date.
        List<KeyRecord> keys = proposer.client().keys();
        Membership now = proposer.client().roster().current();
        List<MemberCard> cards = new ArrayList<>(MemberCard.allIn(now));
        for (String name : removed) {
            if (!cards.removeIf(card -> card.identity().name().equals(name))) {
                throw Problem.NOT_FOUND.because(
                        "the roster has no '" + Text.brief(name) + "'. See 'coseal roster show'.");
            }
        }
        added.forEach(card -> cards.removeIf(
                old -> old.identity().name().equals(card.identity().name())));
        cards.addAll(0, added);
        Membership next =
                MemberCard.membership(now.cluster(), now.generation() + 1, cards, quorum.orElse(now.quorum()));
        List<Integer> staying = next.nodes().stream().map(NodeEntry::id).toList();
        for (KeyRecord key : keys) {
            next.missingFor(key.spec()).ifPresent(helper -> {
                throw Problem.CONFLICT.because("key " + key.name() + " needs the " + helper
                        + ". Replace it with --add instead, or first move the key with 'coseal key reshare'.");
            });
            long left = key.custodians().stream()
                    .filter(next.custodians()::contains)
                    .count();
            if (left < key.spec().custody().map(CustodianCommittee::threshold).orElse(0)) {
                throw Problem.CONFLICT.because("too few custodians of key " + key.name()
                        + " would be left. Move it first, with 'coseal key reshare'.");
            }
            if (!staying.containsAll(key.nodes())) {
                throw Problem.CONFLICT.because("key " + key.name() + " is on nodes " + key.nodes()
                        + ". Move it first, with 'coseal key reshare'.");
            }
        }
        proposer.setRoster(next);
    }

    /** Makes a node on this machine, has it added, and starts it. */
    public static void addLocalNode(Proposer proposer, HomeFolder home, int id) {
        MemberCard card = LocalSetup.prepareNode(home, id);
        proposer.client().status();
        if (!MemberCard.allIn(proposer.client().roster().current()).contains(card)) {
            propose(proposer, List.of(card), List.of(), Optional.empty());
        }
        PublicIdentity identity = LocalSetup.identityOf(home.node(id)).publicPart();
        Ceremony.install(proposer.client().roster(), home.node(id).rosterFile(), identity);
    }
}

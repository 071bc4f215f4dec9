package io.coseal.signer.cli;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.signer.admin.ProposalSummary;
import io.coseal.signer.admin.Proposer;
import io.coseal.signer.cluster.MemberCard;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.ToBeSigned;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "approval", description = "Read, approve and reject what waits for the administrators.")
record ApprovalCommand(Console console) {
    private record Listed(
            String id,
            Api.ProposalState state,
            List<String> signedBy,
            int approvals,
            int needed,
            Optional<Instant> expires,
            List<String> description) {
        List<Object> cells() {
            return List.of(id, state, approvals + " of " + needed, Text.brief(description.get(0)));
        }
    }

    @Command(description = "List what is waiting.")
    void list(@Option(names = "--all", description = "Finished proposals too.") boolean all, @Mixin JsonOption json) {
        SignerClient client = console.client();
        List<Listed> found = client.proposals(!all).stream()
                .map(entry -> describe(client.roster(), entry))
                .toList();
        json.print(console, "ID, STATE, APPROVALS, WHAT", found, Listed::cells);
    }

    @Command(description = "Say in plain words what a proposal would do.")
    void show(@Parameters(paramLabel = "ID") String id) {
        SignerClient client = console.client();
        print(client, client.proposal(id));
    }

    @Command(description = "Sign a proposal. Read it first with 'approval show'. The last approval carries it out.")
    void approve(@Parameters(paramLabel = "ID") String id) {
        SignerClient client = console.client();
        Api.ProposalEntry entry = client.proposal(id);
        if (!client.roster().isAdministrator(client.identity().publicPart())) {
            throw Problem.REFUSED.because(client.identity().name() + " is not an administrator");
        }
        if (entry.state() == Api.ProposalState.REJECTED || entry.state() == Api.ProposalState.EXPIRED) {
            throw Problem.CONFLICT.because("proposal " + id + " is " + entry.state() + ". Propose it again.");
        }
        // Reading it first makes sure that only a proposal of this cluster is ever signed.
        Proposal proposal = client.roster().read(entry.proposal(), Proposal.class);
        proposal.requireTimely(console.now());
        ProposalSummary.of(proposal);
        Api.ProposalEntry after = new Proposer(client, Duration.ZERO, console::progress)
                .submit(client.identity().countersign(entry.proposal()));
        if (!after.state().isOpen()) {
            client.await(after, Deadline.after(Duration.ZERO));
        }
        print(client, after);
    }

    @Command(description = "Reject a proposal.")
    void reject(
            @Parameters(paramLabel = "ID") String id,
            @Option(names = "--reason", paramLabel = "TEXT", defaultValue = "") String reason) {
        SignerClient client = console.client();
        print(client, client.reject(id, reason));
    }

    private void print(SignerClient client, Api.ProposalEntry entry) {
        Listed listed = describe(client.roster(), entry);
        PrintWriter out = console.out();
        out.println(String.join(System.lineSeparator() + "  ", listed.description));
        out.printf(
                "Signed by %s: %d of %d approvals.",
                String.join(", ", listed.signedBy), listed.approvals, listed.needed);
        out.println(listed.expires.map(time -> " Expires at " + time + ".").orElse(""));
        out.println(("State: " + entry.state() + ". " + Text.printable(entry.detail())).strip());
        if (listed.expires.isEmpty()) {
            return;
        }
        Proposal proposal = entry.proposal().unverified(Proposal.class);
        if (entry.state() == Api.ProposalState.DONE && proposal.act() instanceof Act.SignForCa act) {
            boolean request = ToBeSigned.parse(act.toBeSigned().toArray()) instanceof ToBeSigned.Request;
            Api.Outcome outcome = client.await(entry, Deadline.after(Duration.ZERO));
            Bytes signed = Proposer.signed(client.key(proposal.key().orElseThrow()), proposal, outcome);
            out.print(Pem.of(request ? "CERTIFICATE REQUEST" : "CERTIFICATE", signed));
        }
    }

    /** One proposal that cannot be read, such as a later release's, must not hide the others. */
    private static Listed describe(Roster roster, Api.ProposalEntry entry) {
        try {
            Proposal proposal = roster.read(entry.proposal(), Proposal.class);
            return listed(roster, entry, Optional.of(proposal.expires()), words(roster, proposal));
        } catch (CosealException e) {
            return listed(roster, entry, Optional.empty(), List.of("Unreadable: " + Text.printable(e.getMessage())));
        }
    }

    private static List<String> words(Roster roster, Proposal proposal) {
        List<String> description = new ArrayList<>(ProposalSummary.orUnreadable(proposal));
        if (proposal.act() instanceof Act.SetRoster change
                && change.membership().generation() > roster.generation()) {
            List<MemberCard> before = MemberCard.allIn(roster.current());
            List<MemberCard> after = MemberCard.allIn(change.membership());
            after.stream()
                    .filter(card -> !before.contains(card))
                    .forEach(card -> description.add("NEW: " + card.describe()));
            before.stream()
                    .filter(card -> !after.contains(card))
                    .forEach(card -> description.add("GONE: " + card.describe()));
        }
        return description;
    }

    private static Listed listed(
            Roster roster, Api.ProposalEntry entry, Optional<Instant> expires, List<String> description) {
        Signed signed = entry.proposal();
        List<String> signedBy = signed.signersAmong(roster.callers()).stream()
                .map(PublicIdentity::name)
                .toList();
        int approvals = roster.approversOf(signed).size();
        return new Listed(signed.id(), entry.state(), signedBy, approvals, roster.quorum(), expires, description);
    }
}

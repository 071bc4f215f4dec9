package io.coseal.signer.cli;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.signer.admin.ProposalSummary;
import io.coseal.signer.admin.Proposer;
import io.coseal.signer.cluster.MemberCard;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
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
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "approval", description = "Read, approve and reject what waits for the administrators.")
final class ApprovalCommand {
    private record Listed(
            String id,
            Api.ProposalState state,
            List<String> signedBy,
            int approvals,
            int needed,
            Optional<Instant> expires,
            List<String> description) {}

    private final Console console;

    ApprovalCommand(Console console) {
        this.console = console;
    }

    @Command(description = "List what is waiting.")
    void list(
            @Option(names = "--all", description = "Finished proposals too.") boolean all,
            @Option(names = "--json", description = "For scripts.") boolean json) {
        SignerClient client = console.home().client();
        List<Listed> found = client.proposals(!all).stream()
                .map(entry -> describe(client.roster(), entry))
                .toList();
        if (json) {
            console.out().print(Json.prettyWithNulls(found));
        } else {
            console.table(
                    List.of("ID", "STATE", "APPROVALS", "WHAT"),
                    found.stream()
                            .map(each -> List.of(
                                    each.id,
                                    each.state,
                                    each.approvals + " of " + each.needed,
                                    Text.brief(each.description.get(0)))));
        }
    }

    @Command(description = "Say in plain words what a proposal would do.")
    void show(@Parameters(paramLabel = "ID") String id) {
        SignerClient client = console.home().client();
        print(client, client.proposal(id));
    }

    @Command(description = "Sign a proposal. Read it first with 'approval show'. The last approval carries it out.")
    void approve(@Parameters(paramLabel = "ID") String id) {
        SignerClient client = console.home().client();
        Api.ProposalEntry entry = client.proposal(id);
        if (!client.roster().administrators().contains(client.identity().publicPart())) {
            throw Problem.REFUSED.because(client.identity().name() + " is not an administrator");
        }
        if (entry.state() == Api.ProposalState.REJECTED || entry.state() == Api.ProposalState.EXPIRED) {
            throw Problem.CONFLICT.because("proposal " + id + " is " + entry.state() + ". Propose it again.");
        }
        // Reading it first makes sure that only a proposal of this cluster is ever signed.
        Proposal proposal = client.roster().read(entry.proposal(), Proposal.class);
        proposal.requireTimely();
        ProposalSummary.of(proposal);
        Api.ProposalEntry after = client.submit(client.identity().countersign(entry.proposal()));
        if (!after.state().isOpen()) {
            client.await(after, Duration.ZERO);
        }
        print(client, after);
    }

    @Command(description = "Reject a proposal.")
    void reject(
            @Parameters(paramLabel = "ID") String id,
            @Option(names = "--reason", paramLabel = "TEXT", defaultValue = "") String reason) {
        SignerClient client = console.home().client();
        print(client, client.reject(id, reason));
    }

    private void print(SignerClient client, Api.ProposalEntry entry) {
        Listed listed = describe(client.roster(), entry);
        PrintWriter out = console.out();
        out.println(String.join(System.lineSeparator() + "  ", listed.description));
        out.printf(
                "Signed by %s: %d of %d approvals.%s%n",
                String.join(", ", listed.signedBy),
                listed.approvals,
                listed.needed,
                listed.expires.map(time -> " Expires at " + time + ".").orElse(""));
        out.println(("State: " + entry.state() + ". " + Text.printable(entry.detail())).strip());
        if (listed.expires.isEmpty()) {
            return;
        }
        Proposal proposal = entry.proposal().unverified(Proposal.class);
        if (entry.state() == Api.ProposalState.DONE && proposal.act() instanceof Act.SignForCa act) {
            boolean request = ToBeSigned.parse(act.toBeSigned().toArray()) instanceof ToBeSigned.Request;
            out.print(Pem.of(
                    request ? "CERTIFICATE REQUEST" : "CERTIFICATE",
                    Proposer.signed(
                            client.key(proposal.key().orElseThrow()), proposal, client.await(entry, Duration.ZERO))));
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
        return new Listed(
                signed.id(),
                entry.state(),
                signed.signersAmong(roster.callers()).stream()
                        .map(PublicIdentity::name)
                        .toList(),
                signed.signersAmong(roster.administrators()).size(),
                roster.quorum(),
                expires,
                description);
    }
}

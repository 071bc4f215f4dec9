package io.coseal.signer.cli;

import static java.util.Objects.requireNonNullElse;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.RosterChange;
import io.coseal.signer.cluster.Ceremony;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.MemberCard;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Membership;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "roster", description = "Found a cluster from its members' cards, and change who belongs to it.")
record RosterCommand(Console console) {
    /** Whose copy of the roster a command is about, and the fingerprint that they have heard. */
    static final class Holder {
        @Option(
                names = "--fingerprint",
                paramLabel = "HEX",
                required = true,
                description = "As the others have told it to you, in person or by voice.")
        private String fingerprint;

        @Option(names = "--dir", paramLabel = "FOLDER", description = "A server's. Default: your own identity.")
        private Optional<Path> path = Optional.empty();

        @Mixin
        private UnlockOption unlocking;

        Identity identityIn(Roster roster, HomeFolder home) {
            Ceremony.requireFingerprint(roster.current(), fingerprint);
            return path.map(UnlockOption::folderAt)
                    .map(folder -> {
                        try (Keyring keyring = unlocking.keyringOf(folder)) {
                            return keyring.identityIn(roster.current());
                        }
                    })
                    .orElseGet(() -> home.identityIn(roster));
        }
    }

    @Command(
            description = "Draft the founding roster.",
            footer = "%nExample: coseal roster draft cards/*.json --approvals 2 --out draft.json")
    void draft(
            @Parameters(paramLabel = "CARD", arity = "1..*") List<Path> cards,
            @Option(names = "--approvals", paramLabel = "M", required = true, description = "Admins an act needs.")
                    int approvals,
            @Mixin OutputOption output) {
        Roster.History draft = Ceremony.draft(cards(cards), approvals);
        output.write(console, Json.pretty(draft));
        console.progress("Fingerprint: " + Roster.of(draft).current().fingerprint());
    }

    @Command(description = "List a roster's members, and its fingerprint.")
    void show(
            @Option(names = "--in", paramLabel = "FILE", description = "Default: your own copy.") Optional<Path> file) {
        Membership members = file.map(RosterCommand::history)
                .map(Roster::of)
                .orElseGet(() -> console.home().roster())
                .current();
        MemberCard.allIn(members).forEach(card -> console.print(card.describe()));
        console.print(
                "An act needs %d of %d administrators. Generation %d.%nFingerprint: %s",
                members.quorum(), members.administrators().size(), members.generation(), members.fingerprint());
    }

    @Command(description = "Sign the draft, as one of its nodes, services or administrators.")
    void sign(@Parameters(paramLabel = "DRAFT") Path file, @Mixin Holder holder, @Mixin OutputOption output) {
        Roster.History draft = history(file);
        output.write(console, Json.pretty(Ceremony.sign(draft, holder.identityIn(Roster.of(draft), console.home()))));
    }

    @Command(description = "Join with the founders' signed copies, or with an exported roster.")
    void install(@Parameters(paramLabel = "FILE", arity = "1..*") List<Path> files, @Mixin Holder holder) {
        Roster roster =
                Ceremony.assemble(files.stream().map(RosterCommand::history).toList());
        Ceremony.requireFingerprint(roster.current(), holder.fingerprint);
        if (holder.path.isPresent()) {
            PublicIdentity member = holder.identityIn(roster, console.home()).publicPart();
            Ceremony.install(roster, UnlockOption.folderAt(holder.path.get()).rosterFile(), member);
        } else {
            console.home().join(roster);
        }
        console.progress("Installed generation " + roster.generation() + " of the roster.");
    }

    @Command(description = "Print the current roster with its history, for a new member or an auditor.")
    void export(@Mixin OutputOption output) {
        SignerClient client = console.client();
        client.status();
        output.write(console, Json.pretty(client.roster().history()));
        console.progress("Fingerprint: " + client.roster().current().fingerprint());
    }

    @Command(
            description = "Add, replace or remove members, or change the quorum.",
            footer = "%nExample: coseal roster change --add node-5.json --remove admin-3")
    void change(
            @Option(names = "--add", paramLabel = "CARD", description = "It replaces a member of the same name.")
                    @Nullable
                    List<Path> added,
            @Option(names = "--remove", paramLabel = "NAME") @Nullable List<String> removed,
            @Option(names = "--approvals", paramLabel = "M") Optional<Integer> approvals,
            @Mixin WaitOption waiting) {
        if (added == null && removed == null && approvals.isEmpty()) {
            throw Problem.INVALID.because("give --add, --remove or --approvals");
        }
        List<MemberCard> cards = cards(requireNonNullElse(added, List.of()));
        RosterChange.propose(waiting.proposer(console), cards, requireNonNullElse(removed, List.of()), approvals);
        show(Optional.empty());
    }

    @Command(
            name = "replace-service",
            description =
                    "Draft a roster with a new service, when the old one's folder is lost. It is signed and installed as the first one was.")
    void replaceService(@Parameters(paramLabel = "CARD") Path card, @Mixin OutputOption output) {
        HomeFolder home = console.home();
        Roster.History draft = Ceremony.replaceService(
                home.roster(), DurableFiles.read(card, MemberCard.class), home.identity(), console.now());
        output.write(console, Json.pretty(draft));
        console.progress("Fingerprint: " + Roster.of(draft).current().fingerprint());
    }

    private static List<MemberCard> cards(List<Path> files) {
        return files.stream()
                .map(file -> DurableFiles.read(file, MemberCard.class))
                .toList();
    }

    private static Roster.History history(Path file) {
        return DurableFiles.read(file, Roster.History.class);
    }
}

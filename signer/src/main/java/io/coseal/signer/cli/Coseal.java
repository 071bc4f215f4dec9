package io.coseal.signer.cli;

import static java.util.Objects.requireNonNullElse;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point. Exit status: 0 done, 1 refused or failed, 2 wrong usage. */
@Command(
        name = "coseal",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        versionProvider = Coseal.Version.class,
        description = "A certificate authority whose ML-DSA key is split across servers, and never assembled.")
public final class Coseal {
    private static final String HINT =
            "%nCOSEAL_HOME names the folder with the cluster and your credentials (default: ~/.coseal).%nNew here? Try 'coseal demo'.";

    /** The commands that can wait for a new key, new shares or a signature. */
    private static final Set<String> WAITING = Set.of("key", "sign", "ca", "issue", "revoke", "crl", "approval");

    private Coseal() {}

    public static void main(String[] arguments) {
        System.exit(run(Console.system(), arguments));
    }

    public static int run(Console console, String... arguments) {
        CommandLine line = new CommandLine(new Coseal());
        Stream.of(
                        new DemoCommand(console),
                        new ClusterCommand(console),
                        new KeyCommand(console),
                        new SignCommand(console),
                        new CommandLine(new CaCommand(console)).addSubcommand(new CaRenewCommand(console)),
                        new IssueCommand(console),
                        new CertCommand(console),
                        new RevokeCommand(console),
                        new ReleaseCommand(console),
                        new CrlCommand(console),
                        new PublishCommand(console),
                        new ProfileCommand(console),
                        new PolicyCommand(console),
                        new CredentialCommand(console),
                        new AcmeCommand(console),
                        new EstCommand(console),
                        new ApprovalCommand(console),
                        new CustodianCommand(console),
                        new AuditCommand(console),
                        new PluginCommand(console),
                        new Pkcs11Command(console),
                        new TokenCommand(console),
                        new BenchCommand(console),
                        new IdentityCommand(console),
                        new RosterCommand(console),
                        new BackupCommand(console))
                .forEach(line::addSubcommand);
        ServerCommand.all(console).forEach(line::addSubcommand);
        line.getCommandSpec().usageMessage().footer(HINT);
        int status = line.setOut(console.out())
                .setErr(console.err())
                .setExecutionStrategy(parsed -> execute(console, parsed))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((wrong, given) -> wrongUsage(console, wrong))
                .setExecutionExceptionHandler((failure, command, parsed) -> failed(console, failure))
                .execute(arguments);
        return status == 0 && console.out().checkError()
                ? failed(console, Problem.INTERNAL.because("cannot write to standard output"))
                : status;
    }

    private static int execute(Console console, ParseResult parsed) {
        Optional<ProgressWatcher> watcher = Optional.ofNullable(parsed.subcommand())
                .filter(command -> WAITING.contains(command.commandSpec().name()))
                .map(any -> new ProgressWatcher(console));
        try {
            return new CommandLine.RunLast().execute(parsed);
        } finally {
            watcher.ifPresent(ProgressWatcher::close);
        }
    }

    private static int wrongUsage(Console console, ParameterException wrong) {
        console.err().println("error: " + Text.printable(String.valueOf(wrong.getMessage())));
        CommandLine command = wrong.getCommandLine();
        CommandLine.UnmatchedArgumentException.printSuggestions(wrong, console.err());
        if (command.getSubcommands().isEmpty()) {
            console.err().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        } else {
            command.usage(console.err());
        }
        return CommandLine.ExitCode.USAGE;
    }

    private static int failed(Console console, Exception failure) {
        if (failure instanceof CosealException known) {
            console.err().println("error: " + Text.printable(known.getMessage()));
        } else {
            failure.printStackTrace(console.err());
            console.err().println("error: this is a fault in Coseal: " + Text.brief(failure.toString()));
        }
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "coseal " + requireNonNullElse(Coseal.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}

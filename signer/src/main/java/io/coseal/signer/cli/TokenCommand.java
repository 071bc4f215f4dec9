package io.coseal.signer.cli;

import io.coseal.wire.roster.AccessToken;
import io.coseal.wire.roster.Roster;
import picocli.CommandLine.Command;

@Command(name = "token", description = "Print a bearer token for the REST API. It lasts an hour.")
final class TokenCommand implements Runnable {
    private final Console console;

    TokenCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        Roster roster = console.home().roster();
        console.out().println(AccessToken.issue(console.home().identity(), roster, AccessToken.LONGEST));
    }
}

package io.coseal.signer.cli;

import io.coseal.signer.admin.Revoker;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Text;
import io.coseal.wire.x509.RevocationReason;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "revoke",
        description = "Revoke a certificate. The nodes store it, and OCSP says so at once, even with no quorum.")
final class RevokeCommand implements Runnable {
    private final Console console;

    @Option(names = "--ca", paramLabel = "NAME", required = true)
    private String ca;

    @Option(names = "--serial", paramLabel = "HEX", required = true)
    private String serial;

    @Option(names = "--reason", paramLabel = "REASON", description = "${COMPLETION-CANDIDATES}.")
    private RevocationReason reason = RevocationReason.UNSPECIFIED;

    @Mixin
    private WaitOption waiting;

    RevokeCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        Revoker.Outcome outcome = new Revoker(waiting.proposer(console)).revoke(ca, serial, reason);
        CaApi.Summary revoked = outcome.summary();
        String when =
                revoked.revokedAt().orElseThrow() + ": " + revoked.reason().orElseThrow();
        console.print(Text.printable("Revoked " + revoked.serial() + " as of " + when));
        console.warnUnlessAll(outcome.storedBy(), "revocation");
    }
}

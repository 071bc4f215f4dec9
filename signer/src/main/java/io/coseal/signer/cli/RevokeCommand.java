package io.coseal.signer.cli;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.wire.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "revoke",
        description = "Revoke a certificate. OCSP says so at once, even with no quorum, and so does the next CRL.")
final class RevokeCommand implements Runnable {
    private final Console console;

    @Option(names = "--ca", paramLabel = "NAME", required = true)
    private String ca;

    @Option(names = "--serial", paramLabel = "HEX", required = true)
    private String serial;

    @Option(names = "--reason", paramLabel = "REASON", description = "${COMPLETION-CANDIDATES}.")
    private RevocationReason reason = RevocationReason.UNSPECIFIED;

    RevokeCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        CaApi.Summary revoked = console.cas().revoke(ca, serial, reason).summary();
        String when =
                revoked.revokedAt().orElseThrow() + ": " + revoked.reason().orElseThrow();
        console.print(Text.printable("Revoked " + revoked.serial() + " as of " + when));
    }
}

package io.coseal.signer.cli;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.x509.Pem;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "crl", description = "Print a CRL that lists every revocation so far, as PEM.")
final class CrlCommand implements Runnable {
    private final Console console;

    @Option(names = "--ca", paramLabel = "NAME", required = true)
    private String ca;

    @Mixin
    private OutputOption output;

    CrlCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        output.write(console, Pem.of("X509 CRL", new CaClient(console.clientFor(ca)).crl(ca)));
    }
}

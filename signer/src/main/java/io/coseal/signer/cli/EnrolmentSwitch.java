package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.coseal.signer.x509.Pem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.ServiceAddress;
import java.nio.file.Path;
import java.util.function.Predicate;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands that turn ACME and EST on and off share. */
final class EnrolmentSwitch {
    @Option(names = "--ca", paramLabel = "CA", required = true)
    private String ca;

    @Mixin
    private WaitOption waiting;

    String ca() {
        return ca;
    }

    /** Prints the URL for clients, and says how they come to trust it. */
    void enable(Console console, Act act, String path) {
        decide(console, act, act::equals);
        ServiceAddress service = console.home().settings().service();
        Path trusted = console.home().path().resolve("service-certificate.pem");
        DurableFiles.writeBytes(trusted, Pem.certificate(service.certificate()).getBytes(US_ASCII));
        console.print(service.urls().get(0) + path);
        console.progress("Clients must trust the service's TLS certificate, which is in " + trusted + ".");
    }

    /** Never resumed: the service could pass off an earlier decision, which a later one has undone, as this one. */
    void disable(Console console, Act act) {
        decide(console, act, earlier -> false);
        console.print("Turned it off for CA " + ca + ". Its certificates stay valid.");
    }

    private void decide(Console console, Act act, Predicate<Act> resumable) {
        console.cas().authority(ca);
        console.warnUnlessAll(waiting.proposer(console).decide(act, resumable), "setting");
    }
}

package io.coseal.signer.cli;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Serials;
import java.nio.file.Path;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that name one certificate. */
final class SerialOption {
    @Option(names = "--serial", paramLabel = "HEX")
    private Optional<String> serial = Optional.empty();

    @Option(names = "--cert", paramLabel = "FILE", description = "Or the certificate itself.")
    private Optional<Path> file = Optional.empty();

    @Option(names = "--decimal", description = "Serials are in decimal, as Java's and Windows's tools may show them.")
    private boolean decimal;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    /** @param others how many of the command's other ways to name certificates were used */
    void requireOneWay(long others, String ways) {
        if (serial.stream().count() + file.stream().count() + others != 1) {
            throw new ParameterException(command.commandLine(), "give one of " + ways);
        }
    }

    /** A file from another CA must not revoke whatever has its serial here. */
    String serial(CaClient cas, String ca) {
        requireOneWay(0, "--serial and --cert");
        return serial.map(this::canonical).orElseGet(() -> {
            X509CertificateHolder certificate = Console.read(file.orElseThrow(), Pem.LARGEST_FILE, Certificates::read)
                    .get(0);
            if (cas.verifiedGenerations(ca).stream()
                    .noneMatch(each -> Certificates.isIssuedBy(
                            certificate, each.authority().certificate()))) {
                throw Problem.INVALID.because("CA " + ca + " did not issue the first certificate in " + file.get()
                        + ". Its issuer is " + Text.brief(Names.format(certificate.getIssuer())) + ".");
            }
            return Serials.hex(certificate.getSerialNumber());
        });
    }

    String canonical(String text) {
        return decimal ? Serials.ofDecimal(text) : Serials.canonical(text);
    }
}

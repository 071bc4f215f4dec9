package io.coseal.signer.cli;

import io.coseal.signer.x509.SubscriberKey;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that have the certificate's key made on this machine. */
final class SubscriberKeyOptions {
    @Option(names = "--key-out", paramLabel = "FILE", description = "Make the key here, and write it as PEM.")
    private Optional<Path> pem = Optional.empty();

    @Option(
            names = {"--p12", "--pkcs12"},
            paramLabel = "FILE",
            description = "Make the key here, and write it with its chain as PKCS#12.")
    private Optional<Path> pkcs12 = Optional.empty();

    @Option(
            names = "--key-type",
            paramLabel = "TYPE",
            description = SubscriberKey.TYPES + ". Default: ${DEFAULT-VALUE}.")
    private String type = "ML-DSA-65";

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "Encrypts the key. For PKCS#12, the default is to ask.")
    private Optional<Path> passphraseFile = Optional.empty();

    /** A key, with all that is needed to save it once it has its certificate. */
    record Pending(SubscriberKey key, Optional<Path> pem, Optional<Path> pkcs12, Optional<Passphrase> passphrase)
            implements AutoCloseable {
        /** @param chain its own certificate first */
        void save(Supplier<List<Bytes>> chain) {
            pem.ifPresent(file -> DurableFiles.writeBytes(file, key.toPem(passphrase)));
            pkcs12.ifPresent(
                    file -> DurableFiles.writeBytes(file, key.toPkcs12(chain.get(), passphrase.orElseThrow())));
        }

        @Override
        public void close() {
            passphrase.ifPresent(Passphrase::close);
        }
    }

    boolean isWanted() {
        return pem.isPresent() || pkcs12.isPresent();
    }

    /** Checks all first, so that no certificate is issued whose key cannot be saved. */
    Pending generate(OutputOption output) {
        List<Path> files = Stream.concat(pem.stream(), pkcs12.stream()).toList();
        for (Path file : files) {
            OutputOption.requireWritable(file);
            if (Files.exists(file) || output.isTo(file) || pem.equals(pkcs12)) {
                throw Problem.CONFLICT.because(
                        file + " exists or is named twice, and a key must not be lost. Name another file.");
            }
        }
        Optional<Passphrase> passphrase = pkcs12.isPresent()
                ? Optional.of(Console.passphrase(
                        passphraseFile,
                        "Passphrase for " + pkcs12.get(),
                        "PKCS#12 needs a passphrase. Give --passphrase-file."))
                : passphraseFile.map(Passphrase::read);
        if (pkcs12.isPresent()
                && !CharBuffer.wrap(passphrase.get().chars()).chars().allMatch(c -> c >= ' ' && c <= '~')) {
            throw Problem.INVALID.because(
                    "programs differ on a PKCS#12 passphrase that is not printable ASCII. Choose another.");
        }
        return new Pending(SubscriberKey.generate(type), pem, pkcs12, passphrase);
    }
}

package io.coseal.signer.cli;

import io.coseal.client.SignerClient;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.statement.Statement;
import java.nio.file.Path;
import java.util.HexFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "sign",
        description = "Sign a file of up to 16 MiB with a key of purpose raw.",
        footer = "%nExample: coseal sign --key release --in app.tar --out app.tar.sig")
final class SignCommand implements Runnable {
    private final Console console;

    @Option(names = "--key", paramLabel = "NAME", required = true)
    private String key;

    @Option(names = "--in", paramLabel = "FILE", required = true)
    private Path in;

    @Option(names = "--out", paramLabel = "FILE", required = true, description = "For the signature's bytes.")
    private Path out;

    @Option(
            names = "--context",
            paramLabel = "HEX",
            converter = Hex.class,
            description = "FIPS 204's context, up to 255 bytes.")
    private Bytes context = Bytes.EMPTY;

    @Option(names = "--deterministic", description = "With no fresh randomness. For keys in strict mode.")
    private boolean deterministic;

    @Option(names = "--external-mu", description = "The file holds the 64 bytes of FIPS 204's mu, not a message.")
    private boolean externalMu;

    SignCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        byte[] message = Console.read(in, Statement.SignRequest.LARGEST_MESSAGE, bytes -> bytes);
        OutputOption.requireApart(in, out);
        SignerClient client = console.client();
        Bytes signature = client.sign(client.key(key), message, new SignOptions(context, deterministic, externalMu));
        OutputOption.write(out, signature.toArray());
    }

    static final class Hex implements ITypeConverter<Bytes> {
        @Override
        public Bytes convert(String text) {
            if (text.length() % 2 != 0 || !text.matches("\\p{XDigit}*")) {
                throw new TypeConversionException("write two hexadecimal digits for each byte");
            }
            return Bytes.of(HexFormat.of().parseHex(text));
        }
    }
}

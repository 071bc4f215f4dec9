package io.coseal.signer.x509;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/** PEM out; and in, DER, PEM or bare base64, in any text encoding and with any text around the blocks. */
public final class Pem {
    public static final int LARGEST_FILE = 512 << 10;

    private static final int MOST_BLOCKS = 1000;
    private static final Pattern MARKER = Pattern.compile("-{4,5} ?(BEGIN|END) ([A-Z0-9 #]{1,60}?) ?-{4,5}");

    /** A mail's quote marks, line ends as JSON escapes them, and what word processors put for white space. */
    private static final Pattern NOISE = Pattern.compile("\\\\[rn]|[>\\x0b\\f\\x1a\\x85\\u200b[\\p{Z}&&[^ ]]]");

    /** @param label empty where the file had none */
    public record Block(String label, Bytes der) {}

    private Pem() {}

    public static String of(String label, Bytes der) {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(label, der.toArray()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    public static String certificate(Bytes der) {
        return of("CERTIFICATE", der);
    }

    /** Never empty. */
    public static List<Block> blocks(byte[] file) {
        // No text starts so: a SEQUENCE with a long length, or with a short one that ends the file.
        if (file.length > 1 && file[0] == 0x30 && (file[1] < 0 || file[1] == file.length - 2)) {
            return List.of(new Block("", Bytes.of(file)));
        }
        String text = NOISE.matcher(Text.decode(file)).replaceAll("\n");
        if (text.isBlank()) {
            throw Problem.INVALID.because("it is empty");
        }
        List<Block> blocks = new ArrayList<>();
        try (PemReader reader =
                new PemReader(new StringReader(MARKER.matcher(text).replaceAll("\n-----$1 $2-----\n")))) {
            for (PemObject block = reader.readPemObject(); block != null; block = reader.readPemObject()) {
                if (blocks.size() == MOST_BLOCKS) {
                    throw Problem.TOO_LARGE.because("it has over " + MOST_BLOCKS + " PEM blocks. Give fewer.");
                }
                blocks.add(new Block(block.getType(), Bytes.of(block.getContent())));
            }
            if (MARKER.matcher(text).results().count() > 2L * blocks.size()) {
                throw new IOException("an END line has no BEGIN");
            }
            if (!blocks.isEmpty()) {
                return blocks;
            }
            byte[] decoded = Base64.getDecoder().decode(text.replaceAll("\\s", ""));
            // Kubernetes stores a whole PEM file in base64.
            return new String(decoded, ISO_8859_1).stripLeading().startsWith("-----BEGIN ")
                    ? blocks(decoded)
                    : List.of(new Block("", Bytes.of(decoded)));
        } catch (IOException | DecoderException e) {
            throw Problem.INVALID.because(
                    "a PEM block in it is damaged or cut short. Copy all of it, from BEGIN to END.", e);
        } catch (IllegalArgumentException e) {
            throw Problem.INVALID.because("it is not PEM, DER or base64", e);
        }
    }
}

package io.coseal.signer.x509;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** PEM out; and in, DER, PEM or bare base64, in any text encoding and with any text around the blocks. */
public final class Pem {
    public static final int LARGEST_FILE = 512 << 10;

    private static final int MOST_BLOCKS = 1000;
    private static final Pattern MARKER = Pattern.compile("-{4,5} ?(BEGIN|END) ([A-Z0-9 #]{1,60}?) ?-{4,5}");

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
        String text = Text.decode(file);
        if (text.isBlank()) {
            throw Problem.INVALID.because("it is empty");
        }
        List<Block> blocks = new ArrayList<>();
        Matcher marker = MARKER.matcher(text);
        while (marker.find()) {
            if (blocks.size() == MOST_BLOCKS) {
                throw Problem.TOO_LARGE.because(
                        "it has over " + MOST_BLOCKS + " PEM blocks. Give only those that are needed.");
            }
            String label = marker.group(2);
            int start = marker.end();
            if (!marker.group(1).equals("BEGIN")
                    || !marker.find()
                    || !marker.group(1).equals("END")) {
                throw Problem.INVALID.because(
                        "its " + label + " block is cut short. Copy all of it, from BEGIN to END.");
            }
            // Headers, as an encrypted key has, are lines with a colon.
            String body = text.substring(start, marker.start())
                    .lines()
                    .filter(line -> !line.contains(":"))
                    .collect(joining());
            blocks.add(new Block(label, base64(body, "its " + label + " block is damaged: it is not base64")));
        }
        return blocks.isEmpty() ? List.of(new Block("", base64(text, "it is not PEM, DER or base64"))) : blocks;
    }

    /** Passes over white space, a mail's quote marks, and line ends as JSON escapes them. */
    private static Bytes base64(String text, String complaint) {
        try {
            return Bytes.of(
                    Base64.getDecoder().decode(text.replaceAll("\\\\[rn]|[\\s\\p{Z}>\\x00\\x1a\\x85\\u200b]", "")));
        } catch (IllegalArgumentException e) {
            throw Problem.INVALID.because(complaint, e);
        }
    }
}

package io.coseal.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** NIST's test vectors, but for the pre-hashed ones. */
public final class Acvp {
    public record KeyCase(ParameterSet params, byte[] seed, byte[] publicKey, byte[] privateKey) {}

    /**
     * @param group names the parameter set, the interface and whether it is hedged
     * @param sha256 of the signature
     */
    public record SigningCase(String group, WholeKey key, byte[] mu, byte[] rnd, byte[] sha256) {
        public boolean isMetBy(byte[] signature) {
            return Arrays.equals(digest(signature), sha256);
        }

        @Override
        public String toString() {
            return group;
        }
    }

    private record Suite(List<Group> testGroups) {}

    private record Group(String parameterSet, String signatureInterface, String preHash, List<Case> tests) {}

    private record Case(
            String seed,
            String pk,
            String sk,
            String message,
            String context,
            String mu,
            String rnd,
            String signature) {}

    private Acvp() {}

    public static List<KeyCase> keys() {
        return groups("ML-DSA-keyGen-FIPS204.json.gz")
                .flatMap(group -> group.tests.stream()
                        .map(test -> new KeyCase(
                                ParameterSet.named(group.parameterSet), hex(test.seed), hex(test.pk), hex(test.sk))))
                .toList();
    }

    public static List<SigningCase> signatures() {
        return Stream.of("ML-DSA-sigGen-FIPS204.json.gz", "ML-DSA-sigGen-FIPS204-tr1-seed.json.gz")
                .flatMap(Acvp::groups)
                .filter(group -> !"preHash".equals(group.preHash))
                .flatMap(group -> group.tests.stream().map(test -> signing(group, test)))
                .toList();
    }

    /** Cases that reach each rejection path, or many rejections. */
    public static List<SigningCase> rejections() {
        try {
            return Files.readAllLines(Prerequisites.vectors("acvp/ML-DSA-rejection-kats.tsv")).stream()
                    .skip(1)
                    .map(row -> row.split("\t"))
                    .map(cells -> {
                        WholeKey key = WholeKey.fromSeed(ParameterSet.named(cells[1]), hex(cells[3]));
                        return new SigningCase(
                                cells[1] + " " + cells[0],
                                key,
                                internalMu(key, hex(cells[5])),
                                new byte[32],
                                hex(cells[6]));
                    })
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static SigningCase signing(Group group, Case test) {
        ParameterSet params = ParameterSet.named(group.parameterSet);
        WholeKey key =
                test.sk == null ? WholeKey.fromSeed(params, hex(test.seed)) : WholeKey.decode(params, hex(test.sk));
        String form = test.mu == null ? group.signatureInterface : "μ";
        byte[] mu = switch (form) {
            case "μ" -> hex(test.mu);
            case "internal" -> internalMu(key, hex(test.message));
            default -> key.publicKey().mu(hex(test.context), hex(test.message));
        };
        return new SigningCase(
                params + " " + form + (test.rnd == null ? " deterministic" : " hedged"),
                key,
                mu,
                test.rnd == null ? new byte[32] : hex(test.rnd),
                digest(hex(test.signature)));
    }

    private static byte[] internalMu(WholeKey key, byte[] formattedMessage) {
        return Shake.h(Shake.h(key.publicKey().encode()).squeeze(64), formattedMessage)
                .squeeze(64);
    }

    private static Stream<Group> groups(String file) {
        try (Reader reader = new InputStreamReader(
                new GZIPInputStream(Files.newInputStream(Prerequisites.vectors("acvp/" + file))), UTF_8)) {
            return new Gson().fromJson(reader, Suite.class).testGroups.stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] digest(byte[] signature) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(signature);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text);
    }
}

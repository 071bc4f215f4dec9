package io.coseal.mpc.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Spoils JSON in one place, and mostly so that it still parses and reaches the code behind the parser. */
public final class JsonMutator {
    private static final String JSON_IN_BASE64 = "eyJ0eXBl"; // {"type
    private static final int LONGEST_LIST_CHARS = 1 << 18;
    private static final List<JsonElement> KINDS = parsed("null", "true", "false", "1", "\"a\"", "[]", "{}", "[null]");
    private static final List<JsonElement> NUMBERS = parsed(
            "0 -1 2 63 64 65 255 256 65535 65536 2147483647 -2147483648 2147483648 9223372036854775807 -9223372036854775808 0.5 1e999"
                    .split(" "));
    private static final List<String> TIMES = List.of(
            "1970-01-01T00:00:00Z",
            "9999-12-31T23:59:59Z",
            "+1000000000-12-31T23:59:59.999999999Z",
            "-1000000000-01-01T00:00:00Z",
            "2030-02-30T25:00:00Z");
    private static final List<String> TEXTS =
            List.of("", " ", "../../x", "a\nb\0", "\ud800", "%s%n", "*", "é\u202e", "a".repeat(65), "@".repeat(70_000));

    /** One value of the document, and how to put another in its place. */
    private record Place(JsonElement value, Consumer<JsonElement> replace) {}

    private JsonMutator() {}

    /** The same text and seed give the same result. It also reaches into base64 that holds JSON, as in a statement. */
    public static String mutate(String json, Random random) {
        JsonArray root = new JsonArray();
        try {
            root.add(JsonParser.parseString(json));
        } catch (JsonParseException e) {
            return garble(json, random);
        }
        if (random.nextInt(20) == 0) {
            return garble(json, random);
        }
        List<Place> places = new ArrayList<>();
        collect(root, places);
        Place place = pick(places, random);
        place.replace.accept(
                switch (random.nextInt(10)) {
                    case 0 -> pick(KINDS, random);
                    case 1 -> pick(places, random).value.deepCopy();
                    default -> ofSameKind(place.value, random);
                });
        return root.get(0).toString();
    }

    /** Makes one string so long that the document grows by about this many characters. */
    public static String inflate(String json, int growth, Random random) {
        JsonArray root = new JsonArray();
        root.add(JsonParser.parseString(json));
        List<Place> places = new ArrayList<>();
        collect(root, places);
        Place place = pick(
                places.stream()
                        .filter(each -> each.value instanceof JsonPrimitive value && value.isString())
                        .toList(),
                random);
        String text = place.value.getAsString();
        place.replace.accept(new JsonPrimitive(
                text.startsWith(JSON_IN_BASE64)
                        ? Base64.getEncoder()
                                .encodeToString(inflate(
                                                new String(Base64.getDecoder().decode(text), UTF_8),
                                                growth / 4 * 3,
                                                random)
                                        .getBytes(UTF_8))
                        : "AAAA".repeat(growth / 4)));
        return root.get(0).toString();
    }

    /** Cuts, lengthens, fills or flips. */
    public static byte[] mutate(byte[] bytes, Random random) {
        byte[] changed = bytes.clone();
        switch (bytes.length == 0 ? 0 : random.nextInt(6)) {
            case 0 -> changed = Arrays.copyOf(bytes, bytes.length + 1 + random.nextInt(8));
            case 1 -> changed = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            case 2 -> changed = Arrays.copyOf(bytes, random.nextInt(Math.min(bytes.length, 4)));
            case 3 -> Arrays.fill(changed, random.nextInt(bytes.length), bytes.length, (byte) -random.nextInt(2));
            case 4 -> changed[random.nextInt(Math.min(bytes.length, 48))] = (byte) random.nextInt();
            default -> changed[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
        }
        return changed;
    }

    private static void collect(JsonElement parent, List<Place> places) {
        if (parent instanceof JsonArray array) {
            for (int i = 0; i < array.size(); i++) {
                int index = i;
                places.add(new Place(array.get(i), other -> array.set(index, other)));
                collect(array.get(i), places);
            }
        } else if (parent instanceof JsonObject object) {
            object.asMap().forEach((name, value) -> {
                places.add(new Place(value, other -> object.add(name, other)));
                collect(value, places);
            });
        }
    }

    private static JsonElement ofSameKind(JsonElement value, Random random) {
        if (value instanceof JsonArray array && !array.isEmpty()) {
            return list(array, random);
        }
        if (value instanceof JsonObject object && !object.isEmpty()) {
            JsonElement dropped = object.remove(pick(List.copyOf(object.keySet()), random));
            if (random.nextInt(4) == 0) {
                object.add(pick(TEXTS, random), dropped);
            }
            return object;
        }
        if (!(value instanceof JsonPrimitive primitive)) {
            return pick(KINDS, random);
        }
        if (primitive.isBoolean()) {
            return new JsonPrimitive(!primitive.getAsBoolean());
        }
        if (primitive.isNumber()) {
            return random.nextInt(3) == 0
                    ? new JsonPrimitive(primitive.getAsBigDecimal().add(BigDecimal.valueOf(random.nextInt(5) - 2)))
                    : pick(NUMBERS, random);
        }
        return new JsonPrimitive(text(primitive.getAsString(), random));
    }

    private static JsonArray list(JsonArray array, Random random) {
        JsonElement item = pick(array.asList(), random);
        switch (random.nextInt(5)) {
            case 0 -> array.asList().clear();
            case 1 -> array.remove(item);
            case 2 -> array.add(item);
            case 3 -> Collections.reverse(array.asList());
            default ->
                array.asList()
                        .addAll(Collections.nCopies(
                                1
                                        + random.nextInt(1
                                                + LONGEST_LIST_CHARS
                                                        / (item.toString().length() + 15)),
                                item));
        }
        return array;
    }

    private static String text(String text, Random random) {
        if (text.matches("\\d{4}-\\d\\d-\\d\\dT.*")) {
            return pick(TIMES, random);
        }
        if (text.length() < 16 || text.length() % 4 != 0 || !text.matches("[A-Za-z0-9+/]+={0,2}")) {
            return random.nextInt(4) == 0 ? garble(text, random) : pick(TEXTS, random);
        }
        byte[] bytes = Base64.getDecoder().decode(text);
        boolean holdsJson = bytes[0] == '{' && bytes[1] == '"';
        return Base64.getEncoder()
                .encodeToString(
                        holdsJson ? mutate(new String(bytes, UTF_8), random).getBytes(UTF_8) : mutate(bytes, random));
    }

    private static String garble(String text, Random random) {
        return new String(mutate(text.getBytes(UTF_8), random), UTF_8);
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<JsonElement> parsed(String... values) {
        return Stream.of(values).map(JsonParser::parseString).toList();
    }
}

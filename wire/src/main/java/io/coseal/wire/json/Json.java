package io.coseal.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Records to and from JSON. A field is required unless it is an {@code Optional}, an enum is its {@code
 * toString}, and a {@link TypeTag} or a {@link FormatVersion} comes first.
 */
public final class Json {
    static final String TYPE = "type";
    static final String VERSION = "version";

    private static final int DEEPEST = 16;

    /** A value of two bytes takes a hundred in memory. */
    private static final int MOST_VALUES = 1 << 16;

    private static final Gson COMPACT = new GsonBuilder().disableHtmlEscaping().create();
    private static final Gson PRETTY = COMPACT.newBuilder().setPrettyPrinting().create();

    private Json() {}

    public static String write(Object value) {
        return COMPACT.toJson(tree(value));
    }

    public static byte[] bytes(Object value) {
        return write(value).getBytes(UTF_8);
    }

    public static String pretty(Object value) {
        return PRETTY.toJson(tree(value)) + "\n";
    }

    /** For scripts, which are better served by a null than by a missing field. */
    public static String prettyWithNulls(Object value) {
        return PRETTY.newBuilder().serializeNulls().create().toJson(tree(value)) + "\n";
    }

    /** Refuses unknown fields, so that a misspelt rule is never silently dropped. */
    public static <T> T read(String text, Class<T> type) {
        return type.cast(new JsonBinder(true).bind(parse(text, MOST_VALUES), type, ""));
    }

    /** The same with any number of values, for text of a bounded size that lists a certificate's names. */
    public static <T> T readLarge(String text, Class<T> type) {
        return type.cast(new JsonBinder(true).bind(parse(text, Integer.MAX_VALUE), type, ""));
    }

    public static <T> T read(byte[] bytes, Class<T> type) {
        return read(new String(bytes, UTF_8), type);
    }

    /** Holds text that another library is to parse to the limits on nesting and size. */
    public static void requireValid(String text) {
        parse(text, MOST_VALUES);
    }

    /** For answers from a service that may be newer than this client. */
    public static <T> T readIgnoringUnknown(byte[] bytes, Class<T> type) {
        return type.cast(new JsonBinder(false).bind(parse(new String(bytes, UTF_8), Integer.MAX_VALUE), type, ""));
    }

    @SuppressWarnings("CheckReturnValue")
    private static JsonElement parse(String text, int mostValues) {
        try (JsonReader reader = new JsonReader(new StringReader(text))) {
            reader.setStrictness(Strictness.STRICT);
            reader.setNestingLimit(DEEPEST);
            JsonElement tree = value(reader, new AtomicInteger(mostValues));
            // A strict reader fails here if any text follows.
            reader.peek();
            return tree;
        } catch (IOException | JsonParseException e) {
            Matcher place = Pattern.compile(" at line \\d+ column \\d+").matcher(String.valueOf(e.getMessage()));
            throw Problem.INVALID.because(
                    "not valid JSON, or nested more than " + DEEPEST + " deep"
                            + (place.find() ? "," + place.group() : ""),
                    e);
        }
    }

    /** Gson's own tree would let the last of two equal names win, and a reader of the file see the first. */
    private static JsonElement value(JsonReader reader, AtomicInteger allowance) throws IOException {
        if (allowance.decrementAndGet() < 0) {
            throw Problem.TOO_LARGE.because("the JSON holds more than " + MOST_VALUES + " values");
        }
        if (reader.peek() == JsonToken.BEGIN_ARRAY) {
            JsonArray array = new JsonArray();
            reader.beginArray();
            while (reader.hasNext()) {
                array.add(value(reader, allowance));
            }
            reader.endArray();
            return array;
        }
        if (reader.peek() != JsonToken.BEGIN_OBJECT) {
            return COMPACT.getAdapter(JsonElement.class).read(reader);
        }
        JsonObject object = new JsonObject();
        reader.beginObject();
        while (reader.hasNext()) {
            String name = reader.nextName();
            if (object.has(name)) {
                throw Problem.INVALID.because("\"" + Text.brief(name) + "\" appears twice");
            }
            object.add(name, value(reader, allowance));
        }
        reader.endObject();
        return object;
    }

    private static JsonElement tree(Object value) {
        if (value instanceof List<?> list) {
            JsonArray array = new JsonArray();
            list.forEach(item -> array.add(tree(item)));
            return array;
        }
        if (value instanceof Record record) {
            return object(record);
        }
        if (value instanceof Secret secret) {
            return new JsonPrimitive(secret.base64());
        }
        if (value instanceof Number number) {
            return new JsonPrimitive(number);
        }
        return value instanceof Boolean flag ? new JsonPrimitive(flag) : new JsonPrimitive(value.toString());
    }

    private static JsonObject object(Record record) {
        JsonObject object = new JsonObject();
        RecordShape shape = RecordShape.of(record.getClass());
        shape.tag().ifPresent(tag -> object.addProperty(TYPE, tag));
        shape.version().ifPresent(version -> object.addProperty(VERSION, version));
        for (RecordComponent component : shape.components()) {
            try {
                Object value = component.getAccessor().invoke(record);
                Optional<?> present = value instanceof Optional<?> optional ? optional : Optional.of(value);
                JsonName renamed = component.getAnnotation(JsonName.class);
                object.add(
                        renamed == null ? component.getName() : renamed.value(),
                        present.map(Json::tree).orElse(JsonNull.INSTANCE));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
        return object;
    }
}

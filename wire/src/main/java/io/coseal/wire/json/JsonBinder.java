package io.coseal.wire.json;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Builds records from parsed JSON, with errors that name the field. */
final class JsonBinder {
    private static final int LONGEST_NUMBER = 64;

    private final boolean strict;

    JsonBinder(boolean strict) {
        this.strict = strict;
    }

    Object bind(JsonElement json, Type type, String path) {
        if (type instanceof ParameterizedType generic) {
            Type item = generic.getActualTypeArguments()[0];
            if (generic.getRawType().equals(Optional.class)) {
                return json.isJsonNull() ? Optional.empty() : Optional.of(bind(json, item, path));
            }
            expect(json, json.isJsonArray(), path, "a list");
            JsonArray array = json.getAsJsonArray();
            return IntStream.range(0, array.size())
                    .mapToObj(i -> bind(array.get(i), item, path + "[" + i + "]"))
                    .toList();
        }
        Class<?> target = (Class<?>) type;
        if (target.isRecord() || target.isInterface()) {
            expect(json, json.isJsonObject(), path, "an object");
            JsonObject object = json.getAsJsonObject();
            return record(object, target.isRecord() ? target : variant(object, target, path), path);
        }
        expect(json, json.isJsonPrimitive(), path, "a single value");
        return scalar(json.getAsJsonPrimitive(), target, path);
    }

    private Class<?> variant(JsonObject object, Class<?> sealed, String path) {
        Object name = bind(field(object, Json.TYPE), String.class, child(path, Json.TYPE));
        return Arrays.stream(sealed.getPermittedSubclasses())
                .filter(variant -> RecordShape.of(variant).tag().equals(Optional.of(name)))
                .findFirst()
                .orElseThrow(() -> invalid(child(path, Json.TYPE), "is not known to this version of Coseal"));
    }

    private Object record(JsonObject object, Class<?> type, String path) {
        RecordShape shape = RecordShape.of(type);
        List<String> names = shape.names();
        // First, since a later version may differ in any other field.
        shape.version().ifPresent(newest -> {
            int version = (int) bind(field(object, Json.VERSION), int.class, child(path, Json.VERSION));
            if (version < 1 || version > newest) {
                throw invalid(
                        child(path, Json.VERSION),
                        "is " + version + ", but this Coseal reads only up to version " + newest);
            }
            object.remove(Json.VERSION);
        });
        shape.tag()
                .ifPresent(tag ->
                        expect(object, new JsonPrimitive(tag).equals(object.remove(Json.TYPE)), path, "a " + tag));
        for (String name : object.keySet()) {
            if (strict && !names.contains(name)) {
                throw invalid(child(path, Text.brief(name)), "is not one of " + String.join(", ", names));
            }
        }
        Object[] values = shape.components().stream()
                .map(c -> bind(field(object, c.getName()), c.getGenericType(), child(path, c.getName())))
                .toArray();
        try {
            return shape.constructor().newInstance(values);
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof CosealException refusal) {
                throw path.isEmpty() ? refusal : refusal.in(path);
            }
            throw Problem.INVALID.because("not a valid " + type.getSimpleName(), e);
        }
    }

    private static Object scalar(JsonPrimitive json, Class<?> type, String path) {
        String text = json.getAsString();
        if (type == boolean.class || type == Boolean.class) {
            expect(json, json.isBoolean(), path, "true or false");
            return json.getAsBoolean();
        }
        if (type == int.class || type == Integer.class) {
            return parse(json.isNumber(), () -> Integer.valueOf(text), path, "a whole number");
        }
        if (type == long.class || type == Long.class) {
            return parse(json.isNumber(), () -> Long.valueOf(text), path, "a whole number");
        }
        if (type == BigInteger.class) {
            return parse(
                    json.isNumber() && text.length() <= LONGEST_NUMBER,
                    () -> new BigInteger(text),
                    path,
                    "a whole number");
        }
        if (type == Bytes.class) {
            return parse(json.isString(), () -> Bytes.of(Base64.getDecoder().decode(text)), path, "base64");
        }
        if (type == Secret.class) {
            return parse(json.isString(), () -> Secret.wrap(Base64.getDecoder().decode(text)), path, "base64");
        }
        if (type == Instant.class) {
            return parse(json.isString(), () -> Instant.parse(text), path, "a time such as 2030-01-31T12:00:00Z");
        }
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .filter(constant -> constant.toString().equals(text))
                    .findFirst()
                    .orElseThrow(() -> invalid(path, "must be one of " + Arrays.toString(type.getEnumConstants())));
        }
        expect(json, json.isString(), path, "text in quotes");
        return text;
    }

    private static Object parse(boolean rightKind, Supplier<Object> parser, String path, String expected) {
        try {
            if (rightKind) {
                return parser.get();
            }
        } catch (IllegalArgumentException | DateTimeException e) {
            throw invalid(path, "must be " + expected);
        }
        throw invalid(path, "must be " + expected);
    }

    private static JsonElement field(JsonObject object, String name) {
        return requireNonNullElse(object.get(name), JsonNull.INSTANCE);
    }

    private static void expect(JsonElement json, boolean condition, String path, String expected) {
        if (!condition) {
            throw invalid(path, json.isJsonNull() ? "is missing" : "must be " + expected);
        }
    }

    private static String child(String path, String name) {
        return path.isEmpty() ? name : path + "." + name;
    }

    private static CosealException invalid(String path, String complaint) {
        return Problem.INVALID.because((path.isEmpty() ? "the JSON value" : "\"" + path + "\"") + " " + complaint);
    }
}

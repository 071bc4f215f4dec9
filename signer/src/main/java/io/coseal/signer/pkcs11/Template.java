package io.coseal.signer.pkcs11;

import io.coseal.wire.Bytes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Attributes and their values, as a C program on this machine holds them. */
record Template(Map<Long, Bytes> values) {
    static final Template EMPTY = new Template(Map.of());

    Optional<Bytes> get(AttributeType type) {
        return Optional.ofNullable(values.get(type.number()));
    }

    boolean has(AttributeType type, long number) {
        return includes(EMPTY.with(type, number));
    }

    boolean isSet(AttributeType flag) {
        return get(flag)
                .filter(value -> value.length() == 1 && value.toArray()[0] != 0)
                .isPresent();
    }

    boolean includes(Template wanted) {
        return values.entrySet().containsAll(wanted.values.entrySet());
    }

    Template only(AttributeType... types) {
        Map<Long, Bytes> kept = new HashMap<>();
        Stream.of(types).forEach(type -> get(type).ifPresent(value -> kept.put(type.number(), value)));
        return new Template(kept);
    }

    /** The other's values win. */
    Template with(Template other) {
        Map<Long, Bytes> both = new HashMap<>(values);
        both.putAll(other.values);
        return new Template(both);
    }

    Template with(AttributeType type, Bytes value) {
        return with(new Template(Map.of(type.number(), value)));
    }

    Template with(AttributeType type, long number) {
        return with(type, Bytes.of(Frame.encode(number)));
    }

    Template withFlags(boolean set, AttributeType... flags) {
        Bytes value = Bytes.of(new byte[] {(byte) (set ? 1 : 0)});
        return with(new Template(Stream.of(flags).collect(Collectors.toMap(AttributeType::number, any -> value))));
    }
}

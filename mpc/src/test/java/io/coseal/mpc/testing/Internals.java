package io.coseal.mpc.testing;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shares;
import io.coseal.wire.Bytes;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Reaches into objects, so that a test can play a node that was broken into, with no such switch in the product. */
public final class Internals {
    private Internals() {}

    /** Follows a path of private fields. */
    @SuppressWarnings("unchecked")
    public static <T> T read(Object start, String... path) {
        Object reached = start;
        for (String name : path) {
            try {
                reached = field(reached, name).get(reached);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
        return (T) reached;
    }

    public static void write(Object owner, String name, Object value) {
        try {
            field(owner, name).set(owner, value);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** The bytes of every share that can be reached from the object, in a fixed order. */
    public static Stream<Bytes> sharesIn(Object object) {
        if (object instanceof Bits bits) {
            return Stream.of(Bytes.of(Packing.bytes(bits.planes())));
        }
        if (object instanceof Shares shares) {
            return Stream.of(Bytes.of(Packing.bytes(shares.planes()[0])));
        }
        if (object instanceof List<?> list) {
            return list.stream().flatMap(Internals::sharesIn);
        }
        return object == null || !object.getClass().getName().startsWith("io.coseal.mpc.")
                ? Stream.empty()
                : Arrays.stream(object.getClass().getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()))
                        .flatMap(field -> sharesIn(read(object, field.getName())));
    }

    private static java.lang.reflect.Field field(Object owner, String name) throws NoSuchFieldException {
        java.lang.reflect.Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}

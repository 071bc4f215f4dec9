package io.coseal.wire.json;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The {@code "type"} in the JSON of a sealed interface's member. It is inside signed bytes, so it never changes. */
@Retention(RetentionPolicy.RUNTIME)
public @interface TypeTag {
    String value();
}

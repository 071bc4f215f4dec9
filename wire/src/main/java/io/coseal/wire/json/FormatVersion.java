package io.coseal.wire.json;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The {@code "version"} that a record's JSON starts with. No later one is read. */
@Retention(RetentionPolicy.RUNTIME)
public @interface FormatVersion {
    int value();
}

package io.coseal.signer.cli;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A moment on the command line: a date, a time in ISO 8601, or how long ago. With no offset it is in UTC. */
final class TimeConverter implements ITypeConverter<TimeConverter.Moment> {
    @FunctionalInterface
    interface Moment {
        Instant from(Instant now);
    }

    private static final DateTimeFormatter MOMENT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffsetId()
            .optionalEnd()
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    @Override
    public Moment convert(String text) {
        if (text.matches("\\d+[dhms]")) {
            Duration ago = new DurationConverter().convert(text);
            return now -> now.minus(ago);
        }
        try {
            Instant moment =
                    OffsetDateTime.parse(text.strip().replace(' ', 'T'), MOMENT).toInstant();
            return now -> moment;
        } catch (DateTimeException e) {
            throw new TypeConversionException(
                    "write a time such as 2030-01-31, 2030-01-31T12:00:00Z, or 7d for that long ago");
        }
    }
}

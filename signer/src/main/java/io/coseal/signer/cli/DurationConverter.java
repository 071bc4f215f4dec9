package io.coseal.signer.cli;

import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A length of time on the command line. "never" is zero. */
final class DurationConverter implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        if (!text.matches("never|[1-9]\\d{0,5}[dhms]")) {
            throw new TypeConversionException("write a time such as 30d, 12h or 90m");
        }
        return text.equals("never") ? Duration.ZERO : Duration.parse((text.endsWith("d") ? "P" : "PT") + text);
    }
}

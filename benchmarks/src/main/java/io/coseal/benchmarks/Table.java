package io.coseal.benchmarks;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.stream.Stream;

/** A Markdown table. */
final class Table {
    private final StringBuilder text = new StringBuilder();

    /** @param heads separated by bars */
    Table(String heads) {
        add(heads);
        text.append("|---".repeat(heads.split("\\|", 0).length)).append("|\n");
    }

    /** To three figures. */
    static String number(double value) {
        String format = value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f";
        return String.format(Locale.ROOT, format, new BigDecimal(value).round(new MathContext(3)));
    }

    static String time(double millis) {
        return millis < 1000 ? number(millis) + " ms" : number(millis / 1000) + " s";
    }

    static String size(long bytes) {
        return bytes == 0 ? "none" : bytes < 1e6 ? number(bytes / 1e3) + " KB" : number(bytes / 1e6) + " MB";
    }

    void add(Object... cells) {
        text.append(Stream.of(cells).map(String::valueOf).collect(joining(" | ", "| ", " |\n")));
    }

    @Override
    public String toString() {
        return text.toString();
    }
}

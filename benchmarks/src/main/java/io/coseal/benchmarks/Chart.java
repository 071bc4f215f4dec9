package io.coseal.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Horizontal bars on a logarithmic scale, as SVG. */
final class Chart {
    private static final int LABEL_WIDTH = 250;
    private static final int DECADE_WIDTH = 100;
    private static final int DECADES = 4;
    private static final int ROW_HEIGHT = 26;

    record Bar(String label, double value) {}

    private Chart() {}

    static String of(String title, List<Bar> bars) {
        int bottom = ROW_HEIGHT * (bars.size() + 1) + 10;
        int width = LABEL_WIDTH + DECADES * DECADE_WIDTH + 70;
        List<String> parts = new ArrayList<>();
        parts.add(tag(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                width, bottom + ROW_HEIGHT));
        parts.add("<rect width='100%' height='100%' fill='white'/>");
        parts.add(tag("<text x='10' y='20' font-weight='bold'>%s</text>", title));
        for (int decade = 0; decade <= DECADES; decade++) {
            int x = LABEL_WIDTH + decade * DECADE_WIDTH;
            parts.add(tag(
                    "<path d='M%d 30V%d' stroke='#ddd'/><text x='%d' y='%d' text-anchor='middle'>%,.0f</text>",
                    x, bottom, x, bottom + 16, Math.pow(10, decade)));
        }
        for (int row = 0; row < bars.size(); row++) {
            Bar bar = bars.get(row);
            int y = ROW_HEIGHT * (row + 1) + 10;
            double length = DECADE_WIDTH * Math.log10(bar.value);
            parts.add(tag("<text x='%d' y='%d' text-anchor='end'>%s</text>", LABEL_WIDTH - 8, y + 14, bar.label));
            parts.add(tag("<rect x='%d' y='%d' width='%.0f' height='18' fill='#3b6ea5'/>", LABEL_WIDTH, y, length));
            parts.add(
                    tag("<text x='%.0f' y='%d'>%s</text>", LABEL_WIDTH + length + 6, y + 14, Table.number(bar.value)));
        }
        return String.join("\n", parts) + "\n</svg>\n";
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String tag(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}

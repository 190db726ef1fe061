/* A panel for each port, since their units differ, over one axis of time. */
#include <stdio.h>

#include "base/number.h"
#include "results.h"

enum {
    WIDTH = 880,
    LEFT = 76,
    RIGHT = 20,
    TITLE = 30,
    PANEL = 120,
    BELOW = 24,
    FOOT = 24,
    ACROSS = WIDTH - LEFT - RIGHT
};

typedef struct axis {
    double low, high, step;
} axis;

/* Steps of 1, 2 or 5 times a power of ten. */
static axis axis_over(double low, double high, double steps)
{
    if (!(high - low > 1e-9 * fmax(1, fabs(high)))) {
        low = isfinite(low) ? low : 0;
        high = low + fmax(1, fabs(low) / 10);
        low -= high - low;
    }
    double rough = (high - low) / steps, power = pow(10, floor(log10(rough)));
    double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    return (axis){floor(low / step + 1e-3) * step, ceil(high / step - 1e-3) * step, step};
}

static double share(axis a, double value)
{
    return (value - a.low) / (a.high - a.low);
}

/* For short text with rounded numbers. The program never sets a locale, so printf writes points. */
SC_PRINTF(2, 3) static void add_rounded(sc_text *svg, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sc_text_add(svg, sc_str_from(text));
}

static void add_grid(sc_text *svg, axis time, axis value)
{
    for (int i = 0; i <= (int)round((value.high - value.low) / value.step); i++) {
        double at = (round(value.low / value.step) + i) * value.step, y = PANEL * (1 - share(value, at));
        add_rounded(svg,
                    "<path class=\"grid\" d=\"M0 %.1fH%d\"/><text x=\"-8\" y=\"%.1f\" "
                    "text-anchor=\"end\">%.8g</text>\n",
                    y, ACROSS, y + 4, at + 0.0);
    }
    for (int i = 0; i * time.step <= time.high * (1 + 1e-9); i++) {
        double x = ACROSS * share(time, i * time.step);
        add_rounded(svg,
                    "<path class=\"grid\" d=\"M%.1f 0V%d\"/><text x=\"%.1f\" y=\"%d\" "
                    "text-anchor=\"middle\">%.8g</text>\n",
                    x, PANEL, x, PANEL + 16, i * time.step);
    }
}

/* A long run keeps the least and the greatest value of each half pixel, so no spike is lost. */
static void add_curve(sc_text *svg, const app_record *record, size_t column, axis time, axis value)
{
    size_t width = record->ports.count + 1, rows = record->values.count / width,
           group = rows / (2 * ACROSS) + 1;
    const double *all = record->values.data;
    char command = 'M';
    sc_text_add(svg, SC_STR("<path class=\"curve\" d=\""));
    for (size_t first = 0; first < rows; first += group) {
        size_t least = first, most = first;
        for (size_t i = first; i < SC_MIN(first + group, rows); i++) {
            least = all[i * width + column] < all[least * width + column] ? i : least;
            most = all[i * width + column] > all[most * width + column] ? i : most;
        }
        for (size_t k = 0; k < 1U + (least != most); k++) {
            const double *row = all + width * (k ? SC_MAX(least, most) : SC_MIN(least, most));
            if (isfinite(row[column]))
                add_rounded(svg, "%c%.1f %.1f", command, ACROSS * share(time, *row),
                            PANEL * (1 - share(value, row[column])));
            command = isfinite(row[column]) ? 'L' : 'M';
        }
    }
    sc_text_add(svg, SC_STR("\"/>\n"));
}

/* A port's name is a path, which holds nothing that XML would take for markup. */
static void add_panel(sc_text *svg, const app_record *record, size_t column, axis time)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = column; i < record->values.count; i += record->ports.count + 1)
        if (isfinite(record->values.data[i])) {
            low = fmin(low, record->values.data[i]);
            high = fmax(high, record->values.data[i]);
        }
    axis value = axis_over(low, high, 4);
    sc_text_format(svg, "<g transform=\"translate(%d %zu)\"><text class=\"title\" y=\"-9\">%s</text>\n", LEFT,
                   (column - 1) * (TITLE + PANEL + BELOW) + TITLE, record->ports.data[column - 1]);
    add_grid(svg, time, value);
    add_curve(svg, record, column, time, value);
    sc_text_add(svg, SC_STR("</g>\n"));
}

void app_plot(const app_record *record, sc_text *svg)
{
    size_t count = record->ports.count, height = count * (TITLE + PANEL + BELOW) + FOOT;
    double end = fmax(record->values.count ? record->values.data[record->values.count - count - 1] : 0, 1e-3);
    axis time = {0, end, axis_over(0, end, 10).step};
    sc_text_format(
        svg,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\">\n"
        "<style>text{font:12px sans-serif;fill:#555}.title{font-weight:bold;font-size:13px;fill:#111}"
        ".grid{stroke:#e3e3e3}.curve{fill:none;stroke:#1f62c4;stroke-width:1.5;stroke-linejoin:round}</"
        "style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
        WIDTH, height, WIDTH, height);
    for (size_t column = 1; column <= count; column++)
        add_panel(svg, record, column, time);
    sc_text_format(svg, "<text x=\"%d\" y=\"%zu\" text-anchor=\"middle\">time (s)</text>\n</svg>\n",
                   LEFT + ACROSS / 2, height - 10);
}

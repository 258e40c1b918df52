/* A series as a few lines of text, with every run scaled to one host. */
#include "cli/trend/view.h"
#include "cli/views/labels.h"

enum {
    ROWS = 7,
    MOST_COLUMNS = 80,
    WIDEST_RUN = 4,
};

struct plot {
    const struct trend *trend;
    size_t host;
    size_t width;
    double low; /* logarithms */
    double high;
    char lines[ROWS + 1][MOST_COLUMNS + 1]; /* from the top; the last is the axis */
};

static double scaled_log(const struct plot *plot, size_t run)
{
    const struct observation *observation = trend_at(plot->trend, run);
    const double *levels = plot->trend->host_levels;
    return observation->log - levels[observation->host] + levels[plot->host];
}

static size_t column_of(const struct plot *plot, size_t run)
{
    return run * plot->width / trend_length(plot->trend);
}

/* What lies outside the chart is at its edge. */
static char *cell_at(struct plot *plot, size_t run, double log)
{
    double height = fmin(fmax((log - plot->low) / (plot->high - plot->low), 0), 1);
    return &plot->lines[ROWS - 1 - lround(height * (ROWS - 1))][column_of(plot, run)];
}

static void find_range(struct plot *plot)
{
    plot->low = INFINITY;
    plot->high = -INFINITY;
    for (size_t run = 0; run < trend_length(plot->trend); run++) {
        if (!trend_at(plot->trend, run)->is_odd) {
            plot->low = fmin(plot->low, scaled_log(plot, run));
            plot->high = fmax(plot->high, scaled_log(plot, run));
        }
    }
    /* Runs that differ by next to nothing must not fill the chart. */
    double lacking = fmax(0.03 - (plot->high - plot->low), 0);
    plot->low -= lacking / 2;
    plot->high += lacking / 2;
}

/* Where runs share a column, it has their mean. */
static void draw_runs(struct plot *plot)
{
    size_t length = trend_length(plot->trend);
    double sum = 0;
    double count = 0;
    for (size_t run = 0; run < length; run++) {
        if (trend_at(plot->trend, run)->is_odd) {
            *cell_at(plot, run, scaled_log(plot, run)) = 'o';
        } else {
            sum += scaled_log(plot, run);
            count++;
        }
        if (count > 0 && (run + 1 == length || column_of(plot, run + 1) != column_of(plot, run))) {
            *cell_at(plot, run, sum / count) = '*';
            sum = count = 0;
        }
    }
}

static void draw_axis(struct plot *plot)
{
    char *axis = plot->lines[ROWS];
    memset(axis, '-', plot->width);
    ARRAY_EACH (const struct host_swap, swap, &plot->trend->swaps)
        axis[column_of(plot, swap->first)] = '|';
    ARRAY_EACH (const struct change, change, &plot->trend->changes) {
        size_t first = column_of(plot, change->first);
        memset(axis + first, change->is_drift ? '~' : '^',
               column_of(plot, change->last) - first + 1);
    }
}

static void add_lines(const struct plot *plot, const struct series *series,
                      struct document *document)
{
    for (size_t row = 0; row <= ROWS; row++) {
        const char *line = plot->lines[row];
        double log = plot->high - (plot->high - plot->low) * (double)row / (ROWS - 1);
        int length = (int)plot->width;
        while (length > 0 && line[length - 1] == ' ')
            length--;
        bool has_label = row < ROWS && row % (ROWS / 2) == 0;
        document_command(
            document,
            text_format("%11s %c%.*s",
                        has_label ? show_number(value_as_shown(series, exp(log)), 2).text : "",
                        row < ROWS ? '|' : '+', length, line));
    }
}

void trend_add_plot(const struct trend_view *view, const struct series *series,
                    struct document *document)
{
    const struct trend *trend = &series->trend;
    size_t length = trend_length(trend);
    struct plot plot = {trend, trend_at(trend, length - 1)->host,
                        length > MOST_COLUMNS ? MOST_COLUMNS
                                              : length * MIN(MOST_COLUMNS / length, WIDEST_RUN)};
    memset(plot.lines, ' ', sizeof plot.lines);
    find_range(&plot);
    draw_runs(&plot);
    draw_axis(&plot);
    add_lines(&plot, series, document);

    char *host = host_label(view->history, host_at(series, plot.host));
    char *first = cell_date(run_at(series, 0)->labels.start_filetime).text;
    char *last = cell_date(run_at(series, length - 1)->labels.start_filetime).text;
    document_say(document, "From %s to %s%s%s.", first, last,
                 trend->host_count > 1 ? ", scaled to " : "", trend->host_count > 1 ? host : "");
    free(host);
    free(first);
    free(last);
}

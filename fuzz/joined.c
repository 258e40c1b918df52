/* Several ETL files as one recording. The input is cut at each file header. */
#include "etl/binary/header.h"
#include "etl/container/container.h"
#include "fuzz/target.h"

enum {
    MOST_FILES = 4
};

static struct container *cut_into_files(const uint8_t *data, size_t size)
{
    struct container *list = NULL;
    for (size_t start = 0, end = 1, count = 1; end <= size; end++) {
        if (end < size &&
            (count == MOST_FILES || !header_is_present((struct bytes){data + end, size - end})))
            continue;
        list =
            NEW(struct container, source_from_memory((struct bytes){data + start, end - start}),
                .name = text_format("%zu", count++), .diagnostics = NO_DIAGNOSTICS, .next = list);
        start = end;
    }
    return list;
}

/* Aborts if a CPU's events are not in time order, on which every analysis relies. */
static enum trace_step make_pass(struct trace *trace, enum trace_order order)
{
    int64_t latest[TRACE_MAX_CPUS];
    struct batch batch;
    struct error error;
    enum trace_step step;
    for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
        latest[cpu] = INT64_MIN;
    trace_begin(trace, WANT_ALL, order);
    while ((step = trace_next(trace, &batch, &error)) == TRACE_BATCH) {
        for (size_t i = 0; i < batch.event_count; i++) {
            const struct event *event = &batch.events[i];
            if (event->cpu >= trace_info(trace)->cpus || event->time < latest[event->cpu])
                abort();
            latest[event->cpu] = event->time;
        }
    }
    return step;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct trace_options options = {0};
    struct error error;
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    struct container *list = cut_into_files(data, size);
    struct trace *trace = list ? trace_open_in(list, &options, &error) : NULL;
    enum trace_step step = trace ? TRACE_AGAIN : TRACE_FAILED;
    while (step == TRACE_AGAIN)
        step = make_pass(trace, (enum trace_order)(size % (ORDER_TIME + 1)));
    if (step == TRACE_END)
        trace_add_diagnostics(trace, &diagnostics);
    diagnostics_free(&diagnostics);
    trace_close(trace);
    return 0;
}

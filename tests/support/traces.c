#include "tests/support/traces.h"

#include "testdata/random.h"
#include "testdata/simulator.h"

const char *simulated_with_truth(const char *name, const char *scenario, struct scenario *truth)
{
    struct error error;
    const char *path = scratch_path(name);
    if (!scenario_parse(truth, scenario, &error))
        FAIL("%s in:\n%s", error.message, scenario);
    FILE *file = fopen(path, "wb");
    if (!file)
        FAIL("cannot write %s", path);
    if (!simulate(truth, file, &error))
        FAIL("%s in:\n%s", error.message, scenario);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *simulated(const char *name, const char *scenario)
{
    struct scenario truth;
    const char *path = simulated_with_truth(name, scenario, &truth);
    scenario_free(&truth);
    return path;
}

const char *scenario_text(const char *name, const char *further)
{
    struct bytes text = read_file(source_path(FORMAT("testdata/scenarios/%s.txt", name)));
    return FORMAT("%s\n%s", (const char *)text.data, further);
}

const char *demo_trace(void)
{
    return build_path("testdata/demo.etl");
}

const char *unzipped(const char *archive, const char *glob)
{
    const char *path = scratch_path("unzipped");
    assert_int_equal(run_shell("unzip -p \"$1\" \"$2\" > \"$3\"", archive, glob, path).status, 0);
    return path;
}

const char *random_scenario(uint64_t seed)
{
    uint64_t random = seed;
#define BETWEEN(low, high) (int)random_between(&random, low, high)
    int cpus = BETWEEN(1, 6);
    char *text = text_format("machine seed=%d cpus=%d duration=400ms\n", (int)seed, cpus);
    text_append(&text, "sampler interval=%s jitter=20", BETWEEN(0, 2) ? "1ms" : "250us");
    text_append(&text, " tickless=%s", BETWEEN(0, 1) ? "yes" : "no");
    text_append(&text, " cost=%d\n", BETWEEN(0, 1) * 9);
    text_append(&text, "dpc cpu=%d driver=a.sys period=3301 length=120\n", BETWEEN(0, cpus - 1));
    text_append(&text, "isr driver=b.sys at=40 period=%d length=15\n", BETWEEN(900, 4000));
    text_append(&text, "stall at=%dms length=20ms\nmark at=100ms text=go\n", BETWEEN(0, 300));
    if (BETWEEN(0, 2) == 0)
        text_append(&text, "interval at=200ms length=500\n");
    for (int process = 0; process < 3; process++) {
        text_append(&text, "process name=p%d.exe\n", process);
        for (int threads = BETWEEN(1, 4); threads > 0; threads--) {
            text_append(&text, "thread name=t%d spread=90 priority=%d", threads, BETWEEN(6, 10));
            text_append(&text, " run=%d", 10 << BETWEEN(0, 9));
            text_append(
                &text,
                " wait=%d stacks=p.exe!main>a.dll!f:3,p.exe!main>a.dll!g>k.sys!h,"
                "p.exe!main>a.dll!f>a.dll!f>k.sys!i,k.sys!i wait_stack=p.exe!main>k.sys!w\n",
                500 << BETWEEN(0, 5));
        }
    }
    text_append(&text, "process name=short.exe from=10ms to=40ms copies=6 every=60ms ids=2\n"
                       "thread priority=20 run=300 wait=2ms to=20ms\nfile ready=yes buffer_kb=4\n");
    return keep(text);
}

void close_trace(struct opened_trace *opened)
{
    recording_free(opened->recording);
    trace_close(opened->trace);
    source_close(opened->source);
    free(opened);
}

/* Takes over both, either of which may be NULL. */
static struct opened_trace *open_recording(struct source *source, struct trace *trace,
                                           struct range range, struct error *error)
{
    struct opened_trace *opened = memory_alloc(1, sizeof *opened);
    struct recording_request request = {{range}, .keeps_code = true};
    *opened =
        (struct opened_trace){source, trace, trace ? recording_open(trace, &request, error) : NULL};
    if (!opened->recording) {
        close_trace(opened);
        return NULL;
    }
    opened->machine = recording_machine(opened->recording);
    opened->usage = recording_usage(opened->recording);
    return opened;
}

struct opened_trace *open_bytes(struct bytes bytes, struct range range)
{
    struct error error;
    struct source *source = source_from_memory(bytes);
    return open_recording(source, trace_open_source(source, &(struct trace_options){0}, &error),
                          range, &error);
}

struct opened_trace *open_trace(const char *path)
{
    struct error error = {0};
    struct trace_options options = {.jobs = 2};
    struct container *container = trace_unpack(path, &options, &error);
    struct opened_trace *opened = open_recording(
        NULL, container ? trace_open_in(container, &options, &error) : NULL, WHOLE_TRACE, &error);
    if (!opened)
        FAIL("cannot open %s: %s", path, error.message);
    return opened;
}

struct figures figures_of_tid(const struct opened_trace *opened, int64_t tid)
{
    struct figures figures = {0};
    EACH_THREAD (thread, opened->machine) {
        if (thread->life.id == tid)
            figures_add(&figures, thread_figures(opened->usage, thread));
    }
    return figures;
}

json_object *process_named(json_object *report, const char *name)
{
    json_object *process = json_find(report, "processes", "name", name);
    if (!process)
        FAIL("the report has no process named %s", name);
    return process;
}

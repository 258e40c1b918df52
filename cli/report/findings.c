/* The findings, each as a sentence and the command to run next. */
#include "cli/output/numbers.h"
#include "cli/report/report.h"
#include "cli/views/next_command.h"

#include <inttypes.h>

enum {
    MOST_MODULES = 3,
    LEAST_MODULE_PERCENT = 10,
};

/* From the Windows Driver Kit. */
#define ADVISED_DPC (100 * MICROSECOND)
#define ADVISED_ISR (25 * MICROSECOND)

struct finding {
    const char *code;
    const char *title;
    char *sentence;
    const char *command; /* empty for the report; otherwise after a space */
    char *options;       /* each after a space */
};

static const char *measure_name(const struct report *report)
{
    return report->summary->usage->has.cpu_usage ? "CPU Usage" : "Weight";
}

static void append_when(char **text, const struct report *report, const struct busy_windows *busy)
{
    bool is_one_stretch =
        range_overlap(&report->summary->usage->range, busy->longest) == busy->length;
    text_append(text, " for %s, %sfrom %s to %s", show_length(busy->length).text,
                is_one_stretch ? "" : "longest ", show_moment(busy->longest.start).text,
                show_moment(busy->longest.end).text);
}

static void append_range(char **options, const struct report *report)
{
    if (report->input->request->from || report->input->request->to)
        command_add_span(options, report->summary->usage->range.bounds);
}

static void append_modules(char **text, const struct busy_thread *one)
{
    const struct module_weight *modules = array_first(&one->modules);
    size_t count = MIN(array_count(&one->modules), MOST_MODULES);
    while (count > 1 && modules[count - 1].weight < one->weight / 100 * LEAST_MODULE_PERCENT)
        count--;
    for (size_t i = 0; i < count && one->weight > 0; i++) {
        const char *module = modules[i].module;
        text_append(text, "%s %.0f%%%s in %s",
                    i == 0          ? ", where"
                    : i + 1 < count ? ","
                                    : " and",
                    100 * (double)modules[i].weight / (double)one->weight,
                    i == 0 ? " of its Weight is" : "",
                    strcmp(module, UNKNOWN_MODULE) == 0 ? "no known module" : module);
    }
}

static struct finding describe_busy_thread(const struct report *report,
                                           const struct busy_thread *one, size_t elsewhere)
{
    const struct thread *thread = one->thread;
    char *process = process_label_as(thread->process, thread_role(thread));
    struct finding finding = {"busy_thread", "one thread kept a core busy",
                              text_format("In %s, thread %" PRIu32, process, thread->life.id),
                              report->summary->usage->has.weight ? " stacks" : " timeline"};
    free(process);
    if (thread->name)
        text_append(&finding.sentence, " (%s)", thread->name);
    text_append(&finding.sentence, " used at least %.0f%% of a core", 100 * BUSY_SHARE);
    append_when(&finding.sentence, report, &one->busy);
    append_modules(&finding.sentence, one);
    text_append(&finding.sentence, ".");
    if (one->count > 1)
        text_append(&finding.sentence, " The process has %s.",
                    show_many(one->count - 1, "more such thread").text);
    if (elsewhere > 0)
        text_append(&finding.sentence, " Other processes have %s.",
                    show_many(elsewhere, "more such thread").text);
    text_append(&finding.options, " --thread %" PRIu32, one->thread->life.id);
    command_add_span(&finding.options, one->busy.longest);
    return finding;
}

static struct finding describe_full_machine(const struct report *report,
                                            const struct busy_windows *full)
{
    struct finding finding = {
        "no_idle_cpu", "the machine had almost no idle CPU",
        text_format("Threads used at least %.0f%% of the machine", 100 * FULL_MACHINE_SHARE), "",
        text_copy(" --by program")};
    append_when(&finding.sentence, report, full);
    text_append(&finding.sentence, ".");
    command_add_span(&finding.options, full->longest);
    return finding;
}

static struct finding describe_short_processes(const struct report *report,
                                               const struct short_processes *found)
{
    const char *name = found->program->first->name;
    struct finding finding = {"short_processes", "a program is made of many short processes",
                              text_format("%s started and ended %s times, and those processes have "
                                          "%s of %s together, or %s each on average.",
                                          name, show_count(found->count).text,
                                          show_ms(found->time).text, measure_name(report),
                                          show_ms(found->time / (int64_t)found->count).text),
                              "", text_copy(" --by program")};
    append_range(&finding.options, report);
    return finding;
}

static struct finding describe_slow_driver(const struct report *report,
                                           const struct slow_driver *driver)
{
    const struct long_interrupts *found = &driver->interrupts;
    const char *kind = found->are_isrs ? "ISR" : "DPC";
    struct finding finding = {
        "long_interrupts", "a driver held a CPU for long",
        text_copy(strcmp(driver->name, UNKNOWN_MODULE) == 0 ? "An unknown driver" : driver->name),
        " latency", text_copy("")};
    if (found->count == 1)
        text_append(&finding.sentence, " ran one %s", kind);
    else
        text_append(&finding.sentence, " ran %s of %s or more, the longest",
                    show_many(found->count, kind).text, show_length(LONG_INTERRUPT).text);
    text_append(&finding.sentence, " for %s at %s, where Microsoft advises at most %s.",
                show_ms(span_length(found->worst)).text, show_moment(found->worst.start).text,
                show_length(found->are_isrs ? ADVISED_ISR : ADVISED_DPC).text);
    if (driver->other_drivers > 0)
        text_append(&finding.sentence, " %s had long ones too.",
                    show_many(driver->other_drivers, "other driver").text);
    append_range(&finding.options, report);
    return finding;
}

static UT_array describe_all(const struct report *report)
{
    const struct findings *found = report->findings;
    UT_array all = ARRAY_OF(struct finding);
    ARRAY_EACH (const struct busy_thread, one, &found->busy_threads->threads) {
        bool is_last = one + 1 == array_end(&found->busy_threads->threads);
        *(struct finding *)array_push(&all) =
            describe_busy_thread(report, one, is_last ? found->busy_threads->left_out : 0);
    }
    if (found->full_machine.length > 0)
        *(struct finding *)array_push(&all) = describe_full_machine(report, &found->full_machine);
    if (found->short_processes.program)
        *(struct finding *)array_push(&all) =
            describe_short_processes(report, &found->short_processes);
    if (found->slow_driver.name)
        *(struct finding *)array_push(&all) = describe_slow_driver(report, &found->slow_driver);
    return all;
}

void report_add_findings(const struct report *report, struct document *document)
{
    UT_array all = describe_all(report);
    struct table *table = document_table(document, table_create("findings"));
    TABLE_COLUMNS(table, {NULL, "code", COLUMN_TEXT}, {NULL, "message", COLUMN_TEXT});
    ARRAY_EACH (struct finding, finding, &all) {
        /* A summary is the same wherever its trace lies, so it does not name the file. */
        TABLE_CELLS(table, cell_text(finding->code),
                    cell_format("%s Next: etlcmp%s TRACE%s", finding->sentence, finding->command,
                                finding->options));
        document_item(document, text_format("Finding: %s", finding->title), finding->sentence);
        document_command(document, text_format("etlcmp%s%s%s", finding->command,
                                               report->options.trace_words, finding->options));
        free(finding->options);
    }
    array_free(&all);
}

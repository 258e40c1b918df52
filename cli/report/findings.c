/* The findings, each as a sentence and the command to run next. */
#include "cli/output/numbers.h"
#include "cli/page/links.h"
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
    struct next_command next;
    char *sentence;
    const struct thread *thread; /* may be NULL */
    struct span span;            /* empty if it is about no one time */
};

static void append_when(char **text, const struct report *report, const struct busy_windows *busy)
{
    const struct range *range = &report->summary->usage->range;
    bool is_one_stretch = range_overlap(range, busy->longest) == busy->length;
    text_append(text, " for about %s, %sfrom %s to %s", show_length(busy->length).text,
                is_one_stretch ? "" : "longest ", show_moment(busy->longest.start).text,
                show_moment(busy->longest.end).text);
    if (band_window(range) > SECOND)
        text_append(text, " (in steps of %s)", show_length(band_window(range)).text);
}

static void append_modules(char **text, const struct busy_thread *one)
{
    const struct module_weight *modules = array_first(&one->modules);
    size_t count = MIN(array_count(&one->modules), MOST_MODULES);
    while (count > 1 && modules[count - 1].weight < one->weight / 100 * LEAST_MODULE_PERCENT)
        count--;
    for (size_t i = 0; i < count; i++) {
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
    char *text = text_format("In %s, thread %" PRIu32, process, thread->life.id);
    free(process);
    if (thread->name)
        text_append(&text, " (%s)", thread->name);
    text_append(&text, " used at least %.0f%% of a core", 100 * BUSY_SHARE);
    append_when(&text, report, &one->busy);
    append_modules(&text, one);
    text_append(&text, ".");
    if (one->busy_in_process > 1)
        text_append(&text, " The process has %s.",
                    show_many(one->busy_in_process - 1, "more such thread").text);
    if (elsewhere > 0)
        text_append(&text, " Other processes have %s.",
                    show_many(elsewhere, "more such thread").text);

    bool is_reused =
        thread->life.span.start != ALL_TIME.start || thread->life.span.end != ALL_TIME.end;
    struct next_command next = {array_count(&one->modules) > 0 ? "stacks" : "timeline", NULL,
                                is_reused ? id_number(thread->process->life.id) : -1,
                                id_number(thread->life.id), one->busy.longest};
    return (struct finding){"busy_thread",    "one thread kept a core busy", next, text, thread,
                            one->busy.longest};
}

static struct finding describe_full_machine(const struct report *report,
                                            const struct busy_windows *full)
{
    char *text =
        text_format("Threads used at least %.0f%% of the machine", 100 * FULL_MACHINE_SHARE);
    append_when(&text, report, full);
    text_append(&text, ".");
    struct next_command next = {"report", "program", -1, -1, full->longest};
    return (struct finding){"no_idle_cpu", "the machine had almost no idle CPU", next, text,
                            .span = full->longest};
}

static struct finding describe_short_processes(const struct report *report,
                                               const struct short_processes *found)
{
    char *text = text_format("%s started and soon ended %s times, and those processes have %s of "
                             "%s together, or %s each on average.",
                             found->program->first->name, show_count(found->count).text,
                             show_ms(found->time).text,
                             measure_name(best_measure(&report->summary->usage->has)),
                             show_ms(found->time / (int64_t)found->count).text);
    bool is_shown = report->options.kind == ROW_PROGRAM;
    struct next_command next = {is_shown ? "tree" : "report", is_shown ? NULL : "program", -1, -1,
                                .keeps_selection = true};
    return (struct finding){"short_processes", "a program is made of many short processes", next,
                            text};
}

static struct finding describe_slow_driver(const struct slow_driver *driver)
{
    const struct long_interrupts *found = &driver->interrupts;
    const char *kind = found->are_isrs ? "ISR" : "DPC";
    char *text =
        text_copy(strcmp(driver->name, UNKNOWN_MODULE) == 0 ? "An unknown driver" : driver->name);
    if (module_is_framework(driver->name))
        text_append(&text, ", the framework that stands for other drivers,");
    if (found->count == 1)
        text_append(&text, " ran one %s", kind);
    else
        text_append(&text, " spent %s in %s of %s or more, and ran the longest",
                    show_ms(found->time).text, show_many(found->count, kind).text,
                    show_length(LONG_INTERRUPT).text);
    text_append(&text, " for %s at %s, where Microsoft advises at most %s.",
                show_ms(span_length(found->worst)).text, show_moment(found->worst.start).text,
                show_length(found->are_isrs ? ADVISED_ISR : ADVISED_DPC).text);
    if (driver->other_drivers > 0)
        text_append(&text, " %s had long ones too.",
                    show_many(driver->other_drivers, "other driver").text);
    struct next_command next = {"latency", NULL, -1, -1};
    return (struct finding){"long_interrupts", "a driver held a CPU for long", next, text,
                            .span = found->worst};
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
        *(struct finding *)array_push(&all) = describe_slow_driver(&found->slow_driver);
    return all;
}

void report_add_findings(const struct report *report, struct document *document)
{
    UT_array all = describe_all(report);
    struct table *table = document_table(document, table_create("findings"));
    TABLE_COLUMNS(table, {NULL, "code", COLUMN_TEXT}, {NULL, "message", COLUMN_TEXT},
                  {NULL, "command", COLUMN_TEXT}, {NULL, "pid", COLUMN_ID},
                  {NULL, "tid", COLUMN_ID}, {NULL, "from_ms", COLUMN_TIME},
                  {NULL, "to_ms", COLUMN_TIME});
    ARRAY_EACH (struct finding, finding, &all) {
        const struct thread *thread = finding->thread;
        bool has_span = span_length(finding->span) > 0;
        char *command = next_command_text(&finding->next, report->options.arguments);
        TABLE_CELLS(table, cell_text(finding->code),
                    cell_format("%s Next: %s", finding->sentence, command), cell_text(command),
                    thread ? cell_integer(id_number(thread->process->life.id)) : BLANK,
                    thread ? cell_integer(id_number(thread->life.id)) : BLANK,
                    cell_if(has_span, cell_integer(finding->span.start)),
                    cell_if(has_span, cell_integer(finding->span.end)));
        document_item(document, text_format("Finding: %s", finding->title), finding->sentence);
        document_attribute(document, LINK_ATTRIBUTE, link_to(thread, finding->span));
        document_command(document, command);
    }
    array_free(&all);
}

#include "cli/batch/batch.h"

#include "cli/input/each_file.h"
#include "cli/input/file_list.h"
#include "cli/options/values.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"

enum {
    NAMED_READS = 5
};

struct workload {
    const struct batch_job *job;
    const UT_array *paths;
};

static void find_result(void *context, size_t index)
{
    const struct workload *workload = context;
    struct batch_result *result = array_at(&workload->job->results, index);
    result_find(result, workload->job, *(char **)array_at(workload->paths, index));
    result->place = index;
}

static void find_results(struct batch_job *job, const struct file_list *files)
{
    size_t count = array_count(&files->paths);
    while (array_count(&job->results) < count)
        array_push(&job->results);
    each_file(job->arguments, &job->request, "batch", count, find_result,
              &(struct workload){job, &files->paths});
}

static bool parse_shard(struct batch_job *job, struct error *error)
{
    const char *given = option_text(job->arguments, OPTION_SHARD);
    char *text = text_copy(given ? given : "1/1");
    char *rest = text;
    int64_t part = 1;
    int64_t parts = 1;
    bool is_valid = parse_count(text_cut(&rest, '/'), 1, &part, error) && rest &&
                    parse_count(rest, part, &parts, error);
    free(text);
    job->shard = (struct shard){part, parts};
    return is_valid ||
           error_set(error, ERROR_USAGE, "--shard: \"%s\" is not K/N, with K from 1 to N", given);
}

static void keep_shard(UT_array *paths, struct shard shard)
{
    char **kept = array_first(paths);
    size_t count = 0;
    ARRAY_EACH (char *, path, paths) {
        if (shard_has(shard, *path))
            kept[count++] = *path;
        else
            free(*path);
    }
    array_truncate(paths, count);
}

static bool lacks_results(const struct file_list *files)
{
    return diagnostics_have(files->diagnostics, DIAGNOSTIC_MISSING_RESULTS);
}

/* Only a gate passes anything, so without budgets it counts statuses. */
static char *describe_counts(const struct batch_job *job)
{
    size_t codes[EXIT_UNFIT + 1] = {0};
    size_t statuses[STATUS_ERROR + 1] = {0};
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        codes[result_exit_code(result, job)]++;
        statuses[result->status]++;
    }
    struct shown traces = show_many(array_count(&job->results), "trace");
    if (batch_is_gate(job))
        return text_format("%s: %zu passed, %zu over budget, %zu unfit, %zu unreadable",
                           traces.text, codes[EXIT_DONE], codes[EXIT_GATE_FAILED],
                           codes[EXIT_UNFIT], codes[EXIT_ERROR]);
    /* Under --strict a partial result is unfit. */
    return text_format("%s: %zu ok, %zu partial, %zu unfit, %zu unreadable", traces.text,
                       statuses[STATUS_OK], codes[EXIT_DONE] - statuses[STATUS_OK],
                       codes[EXIT_UNFIT], codes[EXIT_ERROR]);
}

/* On standard error, so that a rerun gives the same output. */
static void mention_reuse(const struct batch_job *job)
{
    size_t reused = 0;
    size_t read = 0;
    char *names = text_copy("");
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        if (result->stored == STORE_NOT_NEEDED)
            continue;
        if (result->is_merged)
            reused++;
        else if (read++ < NAMED_READS)
            text_append(&names, "%s%s", read > 1 ? ", " : ": ", result->file);
    }
    char *text = text_format("reused the saved %s of %s, and read %s%s%s",
                             reused > 1 ? "summaries" : "summary", show_many(reused, "trace").text,
                             read > 0 ? show_count(read).text : "none", names,
                             read > NAMED_READS ? " and more" : "");
    if (reused > 0)
        console_say(text);
    free(text);
    free(names);
}

static enum exit_code conclude(struct batch_job *job, const struct file_list *files)
{
    enum exit_code code = EXIT_DONE;
    bool is_merge = files->are_all_found && !option_is_set(job->arguments, OPTION_OUT_DIR);
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        code = exit_code_worse(code, result_exit_code(result, job));
        is_merge = is_merge && result->is_merged;
    }
    batch_order_results(job, is_merge);
    char *counts_text = describe_counts(job);
    if (lacks_results(files))
        text_append(&counts_text, "; some results are missing");
    if (lacks_results(files) && (batch_is_gate(job) || array_count(&job->results) == 0))
        code = exit_code_worse(code, EXIT_UNFIT);
    struct document *document = document_create(text_copy(counts_text));
    document->suite = "etlcmp batch";
    diagnostics_add_all(&document->diagnostics, files->diagnostics);
    if (batch_names_code(job))
        symbols_gather_notes(job, &document->diagnostics);
    if (is_for_page(job->arguments)) {
        batch_name_problems(document, job);
        batch_add_charts(document, job);
        document_heading(document, array_count(&job->listed) < array_count(&job->results)
                                       ? "Traces"
                                       : "Every trace");
    }
    batch_add_results(document, job);
    enum exit_code written = deliver(job->arguments, NULL, document);
    mention_reuse(job);
    if (code != EXIT_DONE)
        console_say(counts_text);
    free(counts_text);
    return exit_code_worse(code, written);
}

static enum exit_code run_job(struct batch_job *job, struct file_list *files)
{
    struct error error;
    bool is_ready = budgets_parse(job, &error) && parse_shard(job, &error) &&
                    symbols_prepare(job, &error) && file_list_gather(files, job->arguments, &error);
    bool saves = option_is_set(job->arguments, OPTION_OUT_DIR) && array_count(&files->paths) > 0;
    if (!is_ready || (saves && !plan_start(job, &files->paths, &error))) {
        console_warn(NULL, files->diagnostics);
        return console_fail(NULL, &error);
    }
    keep_shard(&files->paths, job->shard);
    find_results(job, files);
    bool is_saved = !saves || plan_finish(job, &error);
    enum exit_code code = conclude(job, files);
    return is_saved ? code : console_fail(NULL, &error);
}

static enum exit_code run(const struct arguments *arguments)
{
    struct batch_job job = {arguments,
                            input_request_from(arguments, TAKES_SUMMARIES, (struct progress){0}),
                            .results = ARRAY_OF(struct batch_result),
                            .listed = ARRAY_OF(const struct batch_result *),
                            .manifest = NO_MANIFEST,
                            .hotspot_kind = hotspot_kind_from(arguments),
                            .symbol_path = EMPTY_SYMBOL_PATH};
    struct diagnostics diagnostics = NO_DIAGNOSTICS;

    struct file_list files = file_list_create(&job.request.options,
                                              option_text(arguments, OPTION_OUT_DIR), &diagnostics);
    enum exit_code code = run_job(&job, &files);
    ARRAY_EACH (struct batch_result, result, &job.results)
        result_free(result);
    array_free(&job.results);
    array_free(&job.listed);
    manifest_free(&job.manifest);
    budgets_free(&job);
    symbols_free(&job);
    coverage_free(&job.request.asked);
    texts_free(&files.paths);
    diagnostics_free(&diagnostics);
    return code;
}

const struct command batch_command = {
    .name = "batch",
    .usages = {"batch PATH... [OPTIONS]"},
    .summary = "Summarise many traces, from files, folders, globs or a list, and gate on budgets",
    .options = COMMON_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(PERCENT_OF) |
               TAKES(SHOW_COMMAND_LINES) | TAKES(LIST) | TAKES(OUT_DIR) | TAKES(SHARD) |
               TAKES(BUDGET) | TAKES(ALLOW_LOSS) | TAKES(BY) | TAKES(SYMBOLS) | TAKES(INLINES) |
               TAKES(TAG) | TAKES(SORT) | TAKES(TOP),
    .choices = {[OPTION_BY] = "module|function",
                [OPTION_SORT] = "input|cpu-usage|weight|length|start|name",
                [OPTION_FORMAT] = "text|json|csv|markdown|html|junit"},
    .helps = {[OPTION_BY] = "Show each trace's hottest one, and save them all in its summary",
              [OPTION_TOP] = ("List only the first N traces, and any other that has a problem; all "
                              "are still judged")},
    .refusals = {[OPTION_WITH] = IN_PLACE_OF_WITH, [OPTION_FAIL_OVER] = "its gate is --budget"},
    .examples = {{"One line for each trace in a folder", "batch new"},
                 {"The ten busiest", "batch new --sort cpu-usage --top 10"},
                 {"Half of them, keeping their summaries",
                  "batch new --shard 1/2 --out-dir summaries"},
                 {"Summaries from which diff can name the function that grew",
                  "batch new --by function --symbols pdbs --out-dir summaries"},
                 {"A gate",
                  "batch new --budget game.exe=20s --budget audiodg.exe=2% --format junit"}},
    .run = run,
};

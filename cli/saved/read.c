#include "cli/saved/read.h"

#include "base/pool.h"
#include "cli/columns.h"
#include "cli/explain.h"
#include "cli/output/document.h"
#include "cli/saved/facts.h"
#include "cli/saved/values.h"
#include "etl/text/decoding.h"

struct loader {
    struct saved_reader in;
    struct summary *summary;
    struct pool processes; /* struct process *, by PID and the time of its reuse */
};

bool saved_recognise(struct bytes head)
{
    char *text = decoding_of_head(head, NULL);
    bool is_json = text[strspn(text, " \t\r\n")] == '{';
    free(text);
    return is_json;
}

static void read_texts(struct saved_reader *in, json_object *object, const char *key,
                       UT_array *texts)
{
    json_object *list = saved_member(in, object, key, json_type_array);
    for (size_t i = 0; i < saved_length(list); i++) {
        const char *text = json_object_get_string(json_object_array_get_idx(list, i));
        *(char **)array_push(texts) = text_copy(text ? text : "");
    }
}

static void read_origin(struct saved_reader *in, json_object *root, struct origin *origin)
{
    json_object *selection = saved_member(in, root, "selection", json_type_object);
    json_object *source = saved_member(in, root, "source", json_type_object);
    origin->has_range =
        !saved_flag(in, saved_member(in, root, "range", json_type_object), "is_whole_trace");
    origin->range =
        text_copy(saved_text(in, saved_member(in, root, "range", json_type_object), "as_given"));
    origin->has_children = saved_flag(in, selection, "children");
    read_texts(in, selection, "processes", &origin->processes);
    read_texts(in, selection, "threads", &origin->threads);
    origin->file = text_copy(saved_text(in, source, "file"));
    origin->stamp = text_copy(saved_text(in, source, "stamp"));
}

void origin_free(struct origin *origin)
{
    texts_free(&origin->processes);
    texts_free(&origin->threads);
    free(origin->file);
    free(origin->stamp);
    free(origin->range);
    origin->file = origin->stamp = origin->range = NULL;
}

static void read_facts(struct loader *loader, json_object *root)
{
    struct saved_reader *in = &loader->in;
    struct summary *summary = loader->summary;
    json_object *trace = saved_member(in, root, "trace", json_type_object);
    json_object *range = saved_member(in, root, "range", json_type_object);
    json_object *diagnostics = saved_member(in, root, "warnings", json_type_array);
    summary->trace = (struct trace_info){
        "saved summary",
        .os_build = (uint32_t)saved_number(in, trace, "os_build", 0, UINT32_MAX),
        .cpus = (uint32_t)saved_number(in, trace, "cpus", 0, TRACE_MAX_CPUS),
        .duration = saved_time(in, trace, "duration_ms"),
    };
    int64_t interval = saved_time(in, trace, "usual_interval_ms");
    summary->sampler.interval = interval > 0 ? interval : DEFAULT_INTERVAL;
    summary->host = text_copy(saved_text(in, trace, "host"));
    summary->loss = saved_number(in, trace, "loss_percent", 0, 100) / 100;
    summary->range.start = saved_time(in, range, "from_ms");
    summary->range.end = saved_time(in, range, "to_ms");
    summary->capacity = (double)span_length(summary->range) * summary->trace.cpus;
    summary->request.excludes_dpc_isr =
        saved_flag(in, saved_member(in, root, "options", json_type_object), "exclude_dpc_isr");
    summary->has.weight = saved_count(in, trace, "samples") > 0;
    summary->has.cpu_usage = saved_count(in, trace, "switches") > 0;
    summary->lacks_threads = true;
    for (size_t i = 0; i < saved_length(diagnostics); i++) {
        json_object *diagnostic = json_object_array_get_idx(diagnostics, i);
        const char *code = saved_text(in, diagnostic, "code");
        const char *message = saved_text(in, diagnostic, "message");
        diagnostics_add_saved(&summary->diagnostics, code ? code : "",
                              saved_flag(in, diagnostic, "is_fault") ? SEVERITY_FAULT
                                                                     : SEVERITY_NOTE,
                              message ? message : "");
    }
}

static void read_figures(struct loader *loader, json_object *row, struct figures *figures,
                         struct verdict *verdict)
{
    struct saved_reader *in = &loader->in;
    struct measures *has = &loader->summary->has;
    json_object *gap = saved_member(in, row, "gap", json_type_object);
    json_object *terms = saved_member(in, gap, "terms_ms", json_type_object);
    const char *verdict_text = saved_text(in, gap, "verdict");
    *figures = (struct figures){
        .samples = saved_count(in, row, "samples"),
        .weight = saved_time(in, row, "weight_ms"),
        .runs = saved_count(in, row, "runs"),
        .cpu_usage = saved_time(in, row, "cpu_usage_ms"),
        .lacks_weight = !saved_has(row, "weight_ms"),
        .lacks_cpu_usage = !saved_has(row, "cpu_usage_ms"),
    };
    for (size_t term = 0; term < TERMS; term++)
        figures->ledger.terms[term] =
            saved_time_change(in, terms, strrchr(term_columns[term].key, '.') + 1);
    for (enum verdict_kind kind = VERDICT_CHANCE; verdict_text && kind <= VERDICT_UNEXPLAINED;
         kind++)
        verdict->kind = strcmp(verdict_text, verdict_name(kind)) == 0 ? kind : verdict->kind;
    has->count |= saved_has(row, "samples");
    has->weight |= !figures->lacks_weight;
    has->cpu_usage |= !figures->lacks_cpu_usage;
    has->ledger |= saved_has(terms, "placement");
}

static struct bands read_bands(struct saved_reader *in, json_object *parent)
{
    json_object *object = saved_member(in, parent, "bands", json_type_object);
    struct bands bands = {object != NULL};
    for (size_t band = 0; band < BANDS; band++)
        bands.shares[band] =
            saved_number(in, object, strchr(band_columns[band].key, '.') + 1, 0, 101);
    return bands;
}

static void read_threads(struct loader *loader, json_object *row, struct process *process)
{
    struct saved_reader *in = &loader->in;
    json_object *list = saved_member(in, row, "threads", json_type_array);
    for (size_t i = 0; i < saved_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        struct thread *thread =
            roster_add_thread(loader->summary->roster, process, saved_id(in, item, "tid"));
        if (figures_show_activity(&thread->account.figures) || thread->name ||
            thread->start_module || thread->start_function)
            continue; /* Idle's thread, listed twice */
        thread->name = text_copy(saved_text(in, item, "name"));
        thread->start_module = text_copy(saved_text(in, item, "start_module"));
        thread->start_function = text_copy(saved_text(in, item, "start_function"));
        thread->start_offset = (uint64_t)saved_number(in, item, "start_offset", 0, 1e19);
        read_figures(loader, item, &thread->account.figures, &thread->verdict);
        loader->summary->lacks_threads = false;
    }
}

static void read_hotspots(struct loader *loader, json_object *row, struct process *process)
{
    struct saved_reader *in = &loader->in;
    for (size_t kind = 0; kind < HOTSPOT_KINDS; kind++) {
        json_object *list = saved_member(in, row, kind == HOTSPOT_MODULE ? "modules" : "functions",
                                         json_type_array);
        loader->summary->has_hotspots[kind] |= list != NULL;
        for (size_t i = 0; i < saved_length(list); i++) {
            json_object *item = json_object_array_get_idx(list, i);
            const char *name = saved_text(in, item, "name");
            struct hotspot spot = {text_copy(name ? name : ""), saved_count(in, item, "samples"),
                                   saved_time(in, item, "weight_ms")};
            array_append(&process->hotspots[kind], &spot, 1);
        }
    }
}

/* Leaves the PID and the time of its reuse in `identity`. */
static struct process **find_process(struct loader *loader, json_object *row, bool is_parent,
                                     int64_t identity[2])
{
    const char *reuse = is_parent ? "parent_pid_reused_at_ms" : "pid_reused_at_ms";
    identity[0] = saved_id(&loader->in, row, is_parent ? "parent_pid" : "pid");
    identity[1] = saved_has(row, reuse) ? saved_time_change(&(struct saved_reader){0}, row, reuse)
                                        : ALL_TIME.start;
    return pool_get(&loader->processes, identity, 2 * sizeof *identity);
}

static void read_process(struct loader *loader, json_object *row, bool is_active)
{
    struct roster *roster = loader->summary->roster;
    int64_t identity[2];
    struct process **entry = find_process(loader, row, false, identity);
    const char *name = saved_text(&loader->in, row, "name");
    if (!name) {
        loader->in.faulty_key = "name";
        return;
    }
    struct process *process =
        identity[0] == 0 && !*entry
            ? roster->idle
            : roster_add_process(roster, (uint32_t)identity[0], name, identity[1]);
    *entry = process;
    process->bands = read_bands(&loader->in, row);
    if (!is_active)
        return;
    read_figures(loader, row, &process->figures, &process->verdict);
    read_threads(loader, row, process);
    read_hotspots(loader, row, process);
    if (!process_is_idle(process))
        figures_add(&loader->summary->busy, &process->figures);
}

static void read_processes(struct loader *loader, json_object *root)
{
    json_object *lists[] = {saved_member(&loader->in, root, "processes", json_type_array),
                            saved_member(&loader->in, root, "inactive_processes", json_type_array)};
    int64_t identity[2];
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < saved_length(lists[list]); i++)
            read_process(loader, json_object_array_get_idx(lists[list], i), list == 0);
    }
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < saved_length(lists[list]); i++) {
            json_object *row = json_object_array_get_idx(lists[list], i);
            struct process *process = *find_process(loader, row, false, identity);
            if (process && saved_has(row, "parent_pid"))
                process->parent = *find_process(loader, row, true, identity);
        }
    }
    loader->summary->busy_bands = read_bands(&loader->in, root);
    roster_finish(loader->summary->roster);
}

/* A measure that the whole trace lacks is not one that a row lacks. */
static void settle_measures(struct summary *summary)
{
    ARRAY_EACH (struct process *, process, &summary->roster->processes) {
        (*process)->figures.lacks_weight &= summary->has.weight;
        (*process)->figures.lacks_cpu_usage &= summary->has.cpu_usage;
    }
    ARRAY_EACH (struct thread *, thread, &summary->roster->threads) {
        (*thread)->account.figures.lacks_weight &= summary->has.weight;
        (*thread)->account.figures.lacks_cpu_usage &= summary->has.cpu_usage;
    }
}

static bool check_kind(struct saved_reader *in, json_object *root, struct error *error)
{
    double version = saved_number(in, root, "schema_version", 0, 1e9);
    json_object *failure = saved_member(in, root, "failure", json_type_object);
    const char *message = saved_text(in, failure, "message");
    if (version > SCHEMA_VERSION)
        return error_set(
            error, ERROR_UNSUPPORTED,
            "the summary has format version %.0f, and this etlcmp reads up to %d; use a newer one",
            version, SCHEMA_VERSION);
    if (message)
        return error_set(error, saved_flag(in, failure, "is_unfit") ? ERROR_UNFIT : ERROR_MALFORMED,
                         "%s", message);
    if (version < 1 || !saved_has(root, "trace") || !saved_has(root, "options") ||
        !saved_has(root, "processes") || !saved_has(root, "warnings"))
        return error_set(
            error, ERROR_MALFORMED,
            "this JSON is not a saved summary; make one with: etlcmp TRACE --format json");
    return !saved_flag(in, saved_member(in, root, "options", json_type_object), "is_cut_by_top") ||
           error_set(error, ERROR_USAGE,
                     "the summary was cut by --top; save it again without that");
}

struct summary *saved_read(const struct source *source, struct origin *origin, struct error *error)
{
    struct loader loader = {.processes = POOL_OF(struct process *)};
    json_object *root = saved_parse(source, error);
    *origin = (struct origin){.processes = ARRAY_OF(char *), .threads = ARRAY_OF(char *)};
    if (root)
        read_origin(&loader.in, root, origin);
    if (root && check_kind(&loader.in, root, error)) {
        loader.summary = summary_create_empty(DEFAULT_INTERVAL);
        read_facts(&loader, root);
        read_processes(&loader, root);
        settle_measures(loader.summary);
    }
    if (loader.summary && loader.in.faulty_key) {
        error_set(error, ERROR_MALFORMED,
                  "not a sound saved summary: some \"%s\" has an impossible value",
                  loader.in.faulty_key);
        summary_free(loader.summary);
        loader.summary = NULL;
    }
    pool_free(&loader.processes);
    json_object_put(root);
    return loader.summary;
}

#include "cli/saved/read.h"

#include "analysis/usage/unseen.h"
#include "base/calendar.h"
#include "base/map.h"
#include "cli/output/document.h"
#include "cli/saved/fields.h"
#include "cli/saved/keys.h"
#include "etl/text/decoding.h"

struct loader {
    struct saved_reader in;
    struct machine *machine;
    struct usage *usage;
    struct map processes; /* struct process *, by PID and the time of its reuse */
};

bool saved_recognise(struct bytes head)
{
    char *text = decoding_of_head((struct bytes){head.data, MIN(head.size, SAVED_HEAD_SIZE)}, NULL);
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

static void read_coverage(struct saved_reader *in, json_object *root, struct coverage *coverage)
{
    json_object *selection = saved_member(in, root, "selection", json_type_object);
    json_object *range = saved_member(in, root, "range", json_type_object);
    coverage->has_range = !saved_flag(in, range, "is_whole_trace");
    coverage->range_text = text_copy(saved_text(in, range, "as_given"));
    json_object *options = saved_member(in, root, "options", json_type_object);
    coverage->excludes_dpc_isr = saved_flag(in, options, "exclude_dpc_isr");
    coverage->has_inlines = saved_flag(in, options, "inlines");
    coverage->held.has_children = saved_flag(in, selection, "children");
    read_texts(in, selection, "processes", &coverage->held.processes);
    read_texts(in, selection, "threads", &coverage->held.threads);
    read_texts(in, selection, "command_lines", &coverage->held.command_lines);
    coverage->phase = (struct phase_coverage){saved_count(in, range, "phase.spans"),
                                              saved_time(in, range, "phase.left_out_ms")};
}

static void read_range(struct saved_reader *in, json_object *range, struct usage *usage)
{
    json_object *list = saved_member(in, range, "span_times", json_type_array);
    struct span bounds = {saved_time(in, range, "from_ms"), saved_time(in, range, "to_ms")};
    for (size_t i = 0; i < saved_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        /* These are never added up, so they do not count towards the limit on all times. */
        struct saved_reader own = {in->faulty_key};
        struct span span = {saved_time(&own, item, "from_ms"), saved_time(&own, item, "to_ms")};
        in->faulty_key = own.faulty_key;
        array_append(&usage->stated_spans.spans, &span, 1);
    }
    span_set_finish_exactly(&usage->stated_spans);
    usage->range = span_set_range(&usage->stated_spans);
    usage->range.bounds = bounds;
}

/* Creates the machine and the usage. */
static void read_header(struct loader *loader, json_object *root, const struct selector *held)
{
    struct saved_reader *in = &loader->in;
    json_object *trace = saved_member(in, root, "trace", json_type_object);
    json_object *range = saved_member(in, root, "range", json_type_object);
    json_object *diagnostics = saved_member(in, root, "warnings", json_type_array);
    struct trace_info info = {
        "saved summary",
        .os_build = (uint32_t)saved_number(in, trace, "os_build", 0, UINT32_MAX),
        .cpus = (uint32_t)saved_number(in, trace, "cpus", 0, TRACE_MAX_CPUS),
        .duration = saved_time(in, trace, "duration_ms"),
        .interval = saved_time(in, trace, "usual_interval_ms"),
        .cpu_mhz = (uint32_t)saved_number(in, trace, "cpu_mhz", 0, UINT32_MAX),
        .stopped_at = saved_time(in, trace, "stopped_ms"),
    };
    loader->machine = machine_create(&info, false);
    struct usage *usage = loader->usage = usage_create(loader->machine);
    loader->machine->table.lacks_roles = !saved_flag(in, root, "options.has_roles");
    loader->machine->table.keeps_command_lines = saved_flag(in, root, "options.has_command_lines");
    loader->machine->host = text_copy(saved_text(in, trace, "host"));
    loader->machine->cpu_model = text_copy(saved_text(in, trace, "cpu_model"));
    if (saved_has(trace, "steady_samples_percent"))
        usage->steady_share = saved_number(in, trace, "steady_samples_percent", 0, 100) / 100;
    usage->has.unseen = saved_has(range, "seen_ms");
    usage->seen_length = saved_time(in, range, "seen_ms");
    usage->unrecorded_length = saved_time(in, range, "unrecorded_ms");
    usage->unowned = saved_time(in, range, "unowned_ms");
    for (enum measure measure = 0; measure < MEASURES; measure++)
        usage->complete[measure] = (struct span){saved_time(in, range, complete_keys[measure][0]),
                                                 saved_time(in, range, complete_keys[measure][1])};
    usage->loss = saved_number(in, trace, "loss_percent", 0, 100) / 100;
    read_range(in, range, usage);
    usage->capacity = (double)range_length(&usage->range) * info.cpus;
    usage->has.weight = saved_count(in, trace, "samples") > 0;
    usage->has.cpu_usage = saved_count(in, trace, "switches") > 0;
    usage->lacks_threads = true;
    /* Globs cannot be tried again without the command lines, so their misses are kept. */
    bool keeps_misses =
        array_count(&held->command_lines) > 0 && !loader->machine->table.keeps_command_lines;
    for (size_t i = 0; i < saved_length(diagnostics); i++) {
        json_object *diagnostic = json_object_array_get_idx(diagnostics, i);
        const char *code = saved_text(in, diagnostic, "code");
        const char *message = saved_text(in, diagnostic, "message");
        /* The selection is made again, and may be another one. */
        if (code &&
            ((strcmp(code, diagnostic_specs[DIAGNOSTIC_NO_MATCH].code) == 0 && !keeps_misses) ||
             strcmp(code, diagnostic_specs[DIAGNOSTIC_SHARED_HOST].code) == 0))
            continue;
        diagnostics_add_saved(&usage->diagnostics, code ? code : "",
                              saved_flag(in, diagnostic, "is_fault") ? SEVERITY_FAULT
                                                                     : SEVERITY_NOTE,
                              message ? message : "");
    }
}

static struct unseen read_unseen(struct saved_reader *in, json_object *row)
{
    int64_t unowned = saved_time(in, row, "unowned_ms");
    struct unseen unseen = {.overcounted = saved_time(in, row, "overcounted_ms"),
                            .unowned = unowned};
    unseen.missed[MEASURE_CPU_USAGE] = MAX(saved_time(in, row, "unseen_ms") - unowned, 0);
    unseen.missed[MEASURE_WEIGHT] = MAX(saved_time(in, row, "unseen_weight_ms") - unowned, 0);
    return unseen;
}

static void read_figures(struct loader *loader, json_object *row, struct figures *figures,
                         struct verdict *verdict)
{
    struct saved_reader *in = &loader->in;
    struct measures *has = &loader->usage->has;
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
        .unseen = read_unseen(in, row),
    };
    for (size_t term = 0; term < TERMS; term++)
        figures->ledger.terms[term] = saved_time_change(in, row, term_keys[term]);
    for (enum verdict_kind kind = VERDICT_CHANCE; verdict_text && kind <= VERDICT_UNEXPLAINED;
         kind++) {
        if (strcmp(verdict_text, verdict_names[kind]) == 0)
            verdict->kind = kind;
    }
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
        bands.shares[band] = saved_number(in, parent, band_keys[band], 0, 101);
    return bands;
}

static void read_threads(struct loader *loader, json_object *row, struct process *process)
{
    struct saved_reader *in = &loader->in;
    json_object *list = saved_member(in, row, "threads", json_type_array);
    for (size_t i = 0; i < saved_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        struct thread *thread =
            process_table_add_thread(&loader->machine->table, process, saved_id(in, item, "tid"));
        struct figures *figures = usage_edit_thread(loader->usage, thread);
        if (figures_show_activity(figures) || thread->name || thread->start_module ||
            thread->start_function)
            continue; /* Idle's thread, listed twice */
        thread->name = text_copy(saved_text(in, item, "name"));
        thread->start_module = text_copy(saved_text(in, item, "start_module"));
        thread->start_function = text_copy(saved_text(in, item, "start_function"));
        const char *service = saved_text(in, item, "service");
        if (service)
            thread->service = process_add_service(
                process, (struct service){text_copy(service), .has_threads = true});
        thread->start_offset = (uint64_t)saved_number(in, item, "start_offset", 0, 1e19);
        read_figures(loader, item, figures, usage_edit_verdict(loader->usage, thread));
        loader->usage->lacks_threads = false;
    }
}

static void read_hotspots(struct loader *loader, json_object *row, struct process *process)
{
    struct saved_reader *in = &loader->in;
    for (enum hotspot_kind kind = 0; kind <= HOTSPOT_FUNCTION; kind++) {
        json_object *list = saved_member(in, row, hotspot_keys[kind], json_type_array);
        loader->usage->stated_hotspots.has[kind] |= list != NULL;
        for (size_t i = 0; i < saved_length(list); i++) {
            json_object *item = json_object_array_get_idx(list, i);
            const char *name = saved_text(in, item, "name");
            struct hotspot spot = {
                hotspots_keep_name(&loader->usage->stated_hotspots, name ? name : ""),
                saved_count(in, item, "samples"), saved_time(in, item, "weight_ms")};
            hotspots_add(&loader->usage->stated_hotspots, process, kind, spot);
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
    return map_get(&loader->processes, identity, 2 * sizeof *identity);
}

static void read_role(struct saved_reader *in, json_object *row, struct process *process)
{
    json_object *services = saved_member(in, row, "services", json_type_array);
    process->role = text_copy(saved_text(in, row, "role"));
    process->command_line = text_copy(saved_text(in, row, "command_line"));
    for (size_t i = 0; i < saved_length(services); i++) {
        json_object *item = json_object_array_get_idx(services, i);
        const char *name = saved_text(in, item, "name");
        if (name)
            process_add_service(
                process, (struct service){text_copy(name),
                                          .has_threads = saved_flag(in, item, "has_threads")});
    }
}

static void read_process(struct loader *loader, json_object *row, bool is_active)
{
    struct process_table *table = &loader->machine->table;
    int64_t identity[2];
    struct process **entry = find_process(loader, row, false, identity);
    const char *name = saved_text(&loader->in, row, "name");
    if (!name) {
        loader->in.faulty_key = "name";
        return;
    }
    struct process *process =
        identity[0] == 0 && !*entry
            ? table->idle
            : process_table_add_process(table, (uint32_t)identity[0], name, identity[1]);
    *entry = process;
    process->is_parent_gone = saved_flag(&loader->in, row, "parent_is_gone");
    read_role(&loader->in, row, process);
    *(struct bands *)array_reach(&loader->usage->stated_bands, process->life.index) =
        read_bands(&loader->in, row);
    if (saved_has(row, "start_ms"))
        process->alive.start = saved_time_change(&loader->in, row, "start_ms");
    if (saved_has(row, "end_ms"))
        process->alive.end = saved_time_change(&loader->in, row, "end_ms");
    struct group_usage *stated = usage_edit_process(loader->usage, process);
    stated->untagged = saved_time(&loader->in, row, "untagged_ms");
    if (!is_active) {
        stated->figures.unseen = read_unseen(&loader->in, row);
        return;
    }
    read_figures(loader, row, &stated->figures, &stated->verdict);
    stated->figures.unseen.holds_unowned = process_is_unowned(process);
    read_threads(loader, row, process);
    read_hotspots(loader, row, process);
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
    loader->usage->stated_busy_bands = read_bands(&loader->in, root);
    machine_freeze(loader->machine, loader->machine->info);
    usage_finish_stated(loader->usage);
    if (!loader->usage->has.unseen)
        unseen_estimate_from_totals(loader->usage);
}

/* A null marks a row as lacking a measure only if other rows have that measure. */
static void clear_needless_lacks(struct usage *usage)
{
    ARRAY_EACH (struct group_usage, process, &usage->processes) {
        process->figures.lacks_weight &= usage->has.weight;
        process->figures.lacks_cpu_usage &= usage->has.cpu_usage;
    }
    ARRAY_EACH (struct account, thread, &usage->accounts) {
        thread->figures.lacks_weight &= usage->has.weight;
        thread->figures.lacks_cpu_usage &= usage->has.cpu_usage;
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

static void read_source(struct saved_reader *in, json_object *root, struct batch_source *source)
{
    json_object *origin = saved_member(in, root, "source", json_type_object);
    json_object *keys = saved_member(in, origin, "missing_pdbs", json_type_array);
    *source = (struct batch_source){text_copy(saved_text(in, origin, "file")),
                                    text_copy(saved_text(in, origin, "stamp")), ARRAY_OF(char *)};
    for (size_t i = 0; i < saved_length(keys); i++) {
        const char *key = json_object_get_string(json_object_array_get_idx(keys, i));
        if (key)
            texts_append(&source->missing_pdbs, &key, 1);
    }
}

static struct run_labels read_labels(struct saved_reader *in, json_object *root)
{
    json_object *failure = saved_member(in, root, "failure", json_type_object);
    json_object *trace = failure ? failure : saved_member(in, root, "trace", json_type_object);
    json_object *tags = saved_member(in, root, "tags", json_type_object);
    const char *start = saved_text(in, trace, "start_time");
    struct run_labels labels = {text_copy(saved_text(in, trace, "host")), .tags = NO_TAGS};
    /* A damaged header can give a year that has no ISO 8601 form. The date is then unknown. */
    if (start && !calendar_parse(start, &labels.start_filetime, &(bool){0}))
        labels.start_filetime = 0;
    labels.start_filetime = MAX(labels.start_filetime, 0);
    if (!tags)
        return labels;
    json_object_object_foreach(tags, key, value)
    {
        if (json_object_is_type(value, json_type_string) && *key &&
            array_count(&labels.tags) < MAX_TAGS)
            tags_set(&labels.tags, key, json_object_get_string(value));
        else
            in->faulty_key = "tags";
    }
    return labels;
}

struct recording *saved_read(const struct source *source, struct coverage *coverage,
                             struct batch_source *batch_source, struct run_labels *labels,
                             struct error *error)
{
    struct loader loader = {.processes = MAP_OF(struct process *)};
    struct recording *recording = NULL;
    json_object *root = saved_parse(source, error);
    *coverage = WHOLE_COVERAGE;
    read_coverage(&loader.in, root, coverage);
    read_source(&loader.in, root, batch_source);
    *labels = read_labels(&loader.in, root);
    if (root && check_kind(&loader.in, root, error)) {
        read_header(&loader, root, &coverage->held);
        read_processes(&loader, root);
        clear_needless_lacks(loader.usage);
        loader.usage->request.excludes_dpc_isr = coverage->excludes_dpc_isr;
        recording = recording_from_figures(loader.machine, loader.usage);
    }
    if (recording && loader.in.faulty_key) {
        error_set(error, ERROR_MALFORMED,
                  "not a sound saved summary: some \"%s\" has an impossible value",
                  loader.in.faulty_key);
        recording_free(recording);
        recording = NULL;
    }
    map_free(&loader.processes);
    json_object_put(root);
    return recording;
}

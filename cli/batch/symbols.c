/* The symbols of a batch: where they are looked for, and whether a saved summary has all it can. */
#include "cli/batch/batch.h"

#include <inttypes.h>

bool symbols_prepare(struct batch_job *job, struct error *error)
{
    enum option_id given =
        option_is_set(job->arguments, OPTION_SYMBOLS) ? OPTION_SYMBOLS : OPTION_INLINES;
    if (!batch_names_code(job))
        return !option_is_set(job->arguments, given) ||
               error_set(error, ERROR_USAGE, "--%s needs --by function", option_specs[given].name);
    struct diagnostics unneeded = NO_DIAGNOSTICS; /* each trace gets these notes for itself */
    bool is_valid = input_request_symbol_path(&job->request, &job->symbol_path, &unneeded, error);
    diagnostics_free(&unneeded);
    job->request.needs |= NEEDS_CODE;
    job->request.symbol_lookups = symbol_lookups_new(USUAL_DOWNLOAD_LIMITS);
    return is_valid;
}

void symbols_free(struct batch_job *job)
{
    symbol_path_free(&job->symbol_path);
    symbol_lookups_free(job->request.symbol_lookups);
}

/* Summaries get published, so they have only a hash, and no password goes into it. */
void symbols_add_to_stamp(char **stamp, const struct batch_job *job)
{
    uint64_t hash = 0;
    ARRAY_EACH (const struct symbol_place, place, &job->symbol_path.places)
        hash = hash * 31 + stable_hash(place->kind == PLACE_SERVER ? url_from_host(place->location)
                                                                   : place->location);
    if (array_count(&job->symbol_path.places) > 0)
        text_append(stamp, ", symbol path %012" PRIx64, hash >> 16);
}

UT_array symbols_list_missing(const struct profile *profile)
{
    UT_array keys = ARRAY_OF(char *);
    MAP_EACH (const struct binary, binary, &profile->sites.binaries) {
        if (binary->pdb && !binary->has_symbols)
            *(char **)array_push(&keys) =
                symbol_store_key(binary->pdb->name, &binary->pdb->identity);
    }
    texts_sort(&keys);
    return keys;
}

bool symbols_are_still_missing(struct input *summary, const char *trace_path,
                               const struct batch_job *job)
{
    if (array_count(&summary->source.missing_pdbs) == 0)
        return true;
    /* The trace is unchanged, so its archive still lacks them. */
    struct search_options options = {&job->symbol_path, .trace_path = trace_path,
                                     .lookups = job->request.symbol_lookups};
    struct diagnostics notes = NO_DIAGNOSTICS;
    struct symbol_search *search = symbol_search_new(&options, &notes);
    bool is_any_found = false;
    ARRAY_EACH_POINTER (const char, key, &summary->source.missing_pdbs)
        is_any_found = is_any_found || symbol_search_has(search, key);
    symbol_search_free(search);

    /* The summary has the notes of its own search, so add only those of other kinds. */
    struct diagnostics added = NO_DIAGNOSTICS;
    ARRAY_EACH (const struct diagnostic, note, &notes.items) {
        if (!diagnostics_have(&summary->diagnostics, note->kind))
            diagnostics_add(&added, note->kind, "%s", note->message);
    }
    diagnostics_add_all(&summary->diagnostics, &added);
    diagnostics_free(&added);
    diagnostics_free(&notes);
    return !is_any_found;
}

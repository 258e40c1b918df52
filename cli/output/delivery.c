#include "cli/output/delivery.h"

#include "base/platform.h"
#include "cli/output/console.h"

static const struct {
    const char *name;
    renderer *render;
} formats[] = {
    {"text", render_text},         {"json", render_json}, {"csv", render_csv},
    {"markdown", render_markdown}, {"html", render_html}, {"junit", render_junit},
};

static bool fail_to_write(const struct output_file *output, struct error *error)
{
    error_from_errno(error, "cannot write it");
    return error_locate(error, output->path);
}

bool output_file_open(struct output_file *output, const char *path, struct error *error)
{
    *output = (struct output_file){stdout, NULL, "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    output->path = path;
    output->file = atomic_file_open(path);
    if (!output->file)
        return fail_to_write(output, error);
    output->stream = atomic_file_stream(output->file);
    return true;
}

bool output_file_commit(struct output_file *output, struct error *error)
{
    bool is_written = output->file ? atomic_file_commit(output->file)
                                   : fflush(output->stream) == 0 && !ferror(output->stream);
    output->file = NULL;
    return is_written || fail_to_write(output, error);
}

void output_file_discard(struct output_file *output)
{
    atomic_file_discard(output->file);
    output->file = NULL;
}

bool document_save(const struct document *document, renderer *render, const char *path,
                   struct error *error)
{
    struct output_file output;
    if (!output_file_open(&output, path, error))
        return false;
    render(document, output.stream);
    return output_file_commit(&output, error);
}

bool is_for_programs(const struct arguments *arguments)
{
    return option_is(arguments, OPTION_FORMAT, "json") ||
           option_is(arguments, OPTION_FORMAT, "csv");
}

size_t row_limit(const struct arguments *arguments, size_t default_for_people)
{
    size_t limit = is_for_programs(arguments) ? 0 : default_for_people;
    limit = (size_t)option_integer(arguments, OPTION_TOP, (int64_t)limit);
    return limit > 0 ? limit : SIZE_MAX;
}

enum exit_code deliver_diagnostics(const struct arguments *arguments, const char *file,
                                   const struct diagnostics *diagnostics)
{
    console_warn(file, diagnostics);
    if (!option_is_set(arguments, OPTION_STRICT) || !diagnostics_have_fault(diagnostics))
        return EXIT_DONE;
    return console_fail(
        file, &(struct error){ERROR_UNFIT, "unfit under --strict, for the warnings above"});
}

enum exit_code deliver(const struct arguments *arguments, const char *file,
                       struct document *document)
{
    struct error error;
    size_t format = 0;
    while (!option_is(arguments, OPTION_FORMAT, formats[format].name))
        format++;
    console_clear_progress();
    bool is_saved = document_save(document, formats[format].render,
                                  option_text(arguments, OPTION_OUTPUT), &error);
    /* Last, so that on a terminal a long table does not scroll them away. */
    enum exit_code code = deliver_diagnostics(arguments, file, &document->diagnostics);
    document_free(document);
    return is_saved ? code : console_fail(NULL, &error);
}

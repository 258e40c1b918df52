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

static bool open_replacement(struct output_file *output, const char *path, struct error *error)
{
    *output = (struct output_file){NULL, atomic_file_open(path), path};
    if (!output->file)
        return fail_to_write(output, error);
    output->stream = atomic_file_stream(output->file);
    return true;
}

bool output_file_open(struct output_file *output, const char *path, struct error *error)
{
    *output = (struct output_file){stdout, NULL, "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    output->path = path;
    /* Replacing a file that the shell has opened would lose what else is written to it. */
    if (!platform_open_inherited(path, &output->stream))
        return fail_to_write(output, error);
    return output->stream || open_replacement(output, path, error);
}

bool output_file_commit(struct output_file *output, struct error *error)
{
    bool is_done = fflush(output->stream) == 0 && !ferror(output->stream);
    if (is_done && output->file) {
        is_done = atomic_file_commit(output->file) || fail_to_write(output, error);
        *output = (struct output_file){0};
        return is_done;
    }
    is_done = is_done || platform_is_closed_pipe(output->stream) || fail_to_write(output, error);
    output_file_discard(output);
    return is_done;
}

void output_file_discard(struct output_file *output)
{
    if (output->file)
        atomic_file_discard(output->file);
    else if (output->stream != stdout)
        fclose(output->stream);
    *output = (struct output_file){0};
}

static bool write_document(const struct document *document, renderer *render,
                           struct output_file *output, struct error *error)
{
    render(document, output->stream);
    return output_file_commit(output, error);
}

bool document_save(const struct document *document, renderer *render, const char *path,
                   struct error *error)
{
    struct output_file output;
    return open_replacement(&output, path, error) &&
           write_document(document, render, &output, error);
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
    struct output_file output;
    bool is_saved = output_file_open(&output, option_text(arguments, OPTION_OUTPUT), &error) &&
                    write_document(document, formats[format].render, &output, &error);
    /* Last, so that on a terminal a long table does not scroll them away. */
    enum exit_code code = deliver_diagnostics(arguments, file, &document->diagnostics);
    document_free(document);
    return is_saved ? code : console_fail(NULL, &error);
}

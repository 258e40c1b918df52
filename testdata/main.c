#include "base/platform.h"
#include "base/text.h"
#include "testdata/simulator.h"

static char *read_scenario(const char *path, struct error *error)
{
    FILE *file = fopen(path, "r");
    char *text = file ? text_copy("") : NULL;
    for (char part[4096]; file && fgets(part, sizeof part, file);)
        text_append(&text, "%s", part);
    if (file)
        fclose(file);
    else
        error_from_errno(error, path);
    return text;
}

static bool write_trace(struct scenario *scenario, const char *path, struct error *error)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return error_from_errno(error, path);
    if (!simulate(scenario, file, error)) {
        fclose(file);
        struct file_status status;
        if (platform_path_status(path, &status) && status.kind == FILE_REGULAR)
            platform_remove(path);
        return false;
    }
    bool has_failed = ferror(file);
    return (fclose(file) == 0 && !has_failed) || error_from_errno(error, path);
}

int main(int count, char **words)
{
    struct scenario scenario = {0};
    struct error error;
    if (count < 3) {
        fputs("Usage: etlsim SCENARIO OUTPUT [FURTHER LINE]...\n", stderr);
        return 2;
    }
    char *text = read_scenario(words[1], &error);
    for (int i = 3; text && i < count; i++)
        text_append(&text, "\n%s", words[i]);
    bool is_done =
        text && scenario_parse(&scenario, text, &error) && write_trace(&scenario, words[2], &error);
    if (!is_done)
        fprintf(stderr, "etlsim: %s\n", error.message);
    scenario_free(&scenario);
    free(text);
    return is_done ? 0 : 2;
}

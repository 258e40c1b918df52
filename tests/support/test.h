/* What every test program includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "etl/cursor.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define CASE(name) cmocka_unit_test(name)
#define RUN_CASES(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest cases[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(cases, NULL, NULL); \
    }

/* cmocka's own fail() is not known to the static analyser as leaving the test. */
#define FAIL(...)              \
    do {                       \
        fail_msg(__VA_ARGS__); \
        abort();               \
    } while (0)

#define assert_near(actual, expected, tolerance)                                 \
    do {                                                                         \
        double actual_ = (double)(actual);                                       \
        double expected_ = (double)(expected);                                   \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                         \
            FAIL("%s is %.6f, but should be %.6f", #actual, actual_, expected_); \
    } while (0)

/*
 * Like strstr(), but a space between two words also matches a line break and its indent. Where a
 * sentence wraps depends on the paths in it, and so on where the project is checked out.
 */
bool has_phrase(const char *text, const char *phrase);

#define assert_contains(text, part)                        \
    do {                                                   \
        if (!has_phrase((text), (part)))                   \
            FAIL("\"%s\" is not in:\n%s", (part), (text)); \
    } while (0)

/* etlcmp's exit codes. They are promised to users, so the tests do not take them from cli/. */
enum {
    EXITED_DONE = 0,
    EXITED_GATE_FAILED = 1,
    EXITED_ERROR = 2,
    EXITED_UNFIT = 3,
};

/* For a run that must end with this code. */
#define assert_status(run, code)                                                        \
    do {                                                                                \
        struct outcome ended_ = (run);                                                  \
        if (ended_.status != (code))                                                    \
            FAIL("the exit code is %d, not %s:\n%s", ended_.status, #code, ended_.err); \
    } while (0)

/* For a run that must end with this code, and say this on standard error. */
#define assert_ends(run, code, message)         \
    do {                                        \
        struct outcome outcome_ = (run);        \
        assert_contains(outcome_.err, message); \
        assert_status(outcome_, code);          \
    } while (0)

#define assert_lacks(text, part)                       \
    do {                                               \
        if (has_phrase((text), (part)))                \
            FAIL("\"%s\" is in:\n%s", (part), (text)); \
    } while (0)

/* All that these functions return lasts until the test program ends: nothing needs freeing. */

/* Takes over an allocated block. */
void *keep(void *block);

/* A path in this program's own scratch folder, which is removed at the end. */
const char *scratch_path(const char *name);
const char *source_path(const char *relative);
const char *build_path(const char *relative);
/* The program under test: this build's, or the stand-in for another build in ETLCMP_PROGRAM. */
const char *etlcmp_path(void);
/* Whether that is etlcmp.exe under Wine. */
bool is_under_wine(void);
/* Skips a test that needs links, pipes or descriptors, which a Windows program lacks. */
void need_posix(void);
/* Whether it runs on Linux, under no emulator and with no sanitizer. */
bool is_plain_build(void);
/* A path under ../shared. Skips the test where that file is missing. */
const char *shared_path(const char *relative);

/* Followed by a NUL that the size leaves out. */
struct bytes read_file(const char *path);
const char *read_text(const char *path);
/* Both write to the scratch folder, and return the path. */
const char *write_file(const char *name, const void *data, size_t size);
const char *write_text(const char *name, const char *text);

/* The text with every `old` replaced. There must be one. */
const char *replaced(const char *text, const char *old, const char *new);
/* Where the line after the first `count` starts. */
const char *after_lines(const char *text, size_t count);
/* Writes the first `size` bytes of a longer file to the scratch folder, and returns the path. */
const char *write_start_of(const char *name, const char *path, size_t size);

enum utf16_order {
    UTF16_LITTLE_ENDIAN,
    UTF16_BIG_ENDIAN,
};

/* Like write_text(), but in UTF-16 with a byte order mark. */
const char *write_utf16(const char *name, const char *ascii, enum utf16_order order);

/* How many times over a seeded test is run: ETLCMP_ROUNDS, or 1. */
static inline int test_rounds(void)
{
    const char *rounds = getenv("ETLCMP_ROUNDS");
    return rounds ? (int)strtol(rounds, NULL, 10) : 1;
}

struct outcome {
    int status; /* the exit code, or 128 + the signal */
    const char *out;
    const char *err;
};

/* `arguments` ends with NULL; the first is a path, or a name in PATH. */
struct outcome run_program(const char *const *arguments);
/* For pipes and redirections. "$0" is etlcmp, and "$1" and on are the further arguments. */
#define run_shell(script, ...) \
    run_program((const char *[]){"sh", "-c", script, etlcmp_path(), __VA_ARGS__, NULL})
#define run_etlcmp(...) run_program((const char *[]){etlcmp_path(), __VA_ARGS__, NULL})
/* Runs etlcmp with the file piped to its standard input. */
#define run_piped(path, ...) \
    run_shell("input=$1; shift; cat \"$input\" | \"$0\" \"$@\"", path, __VA_ARGS__)

/* Of a run that must succeed, and print something. */
const char *output_of(struct outcome outcome);

/* Every thread's figures, but for those that some formats lack: ticks, start and sample flags. */
const char *thread_figures_csv(const char *trace);

/* Parses strictly, and fails the test if the text is not JSON. */
json_object *json_parse(const char *text);
/* The JSON output of a run that must succeed. */
json_object *json_output(struct outcome outcome);
#define etlcmp_json(...) json_output(run_etlcmp(__VA_ARGS__, "--format", "json"))

/* `path` is like "gap/terms_ms/edges" or "threads/0/tid", and must exist. NULL is JSON's null. */
json_object *json_at(json_object *object, const char *path);
double json_number(json_object *object, const char *path);
const char *json_text(json_object *object, const char *path);
size_t json_length(json_object *object, const char *path);
bool json_has(json_object *object, const char *key);
json_object *json_item(json_object *object, const char *path, size_t index);
/* The sum of `key` over the items of the array at `path`. A null adds nothing. */
double json_sum(json_object *object, const char *path, const char *key);
/* The first item of the array at `path` whose `key` prints as `value`, or NULL. */
json_object *json_find(json_object *object, const char *path, const char *key, const char *value);

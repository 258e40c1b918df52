/* Very many distinct stacks: how they are packed, and the trees that are never built whole. */
#include "analysis/stacks/packing.h"
#include "testdata/random.h"
#include "tests/support/traces.h"

enum {
    LISTS = 300,
    LONGEST_LIST = 60,
};

/* Few numbers give codes that are places among the followers, and many give the other kind. */
static size_t random_list(uint64_t seed, uint32_t *numbers)
{
    size_t count = (size_t)random_between(&seed, 0, LONGEST_LIST);
    int highest = random_int(&seed, 0, 1) ? 12 : 70000;
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)random_int(&seed, 1, highest);
    return count;
}

TEST(packed_lists_read_back_and_equal_lists_give_equal_bytes)
{
    struct packer packer = NEW_PACKER;
    UT_array first = ARRAY_OF(uint8_t);
    UT_array again = ARRAY_OF(uint8_t);
    uint32_t numbers[LONGEST_LIST];
    for (uint64_t seed = 0; seed < LISTS; seed++)
        packer_pack(&packer, numbers, random_list(seed, numbers), &first);
    for (uint64_t seed = 0; seed < LISTS; seed++)
        packer_pack(&packer, numbers, random_list(seed, numbers), &again);
    assert_int_equal(array_count(&again), array_count(&first));
    assert_memory_equal(array_first(&again), array_first(&first), array_count(&first));

    struct unpacking at = {0};
    for (uint64_t seed = 0; seed < LISTS; seed++, at = unpacking_of_next_list(at)) {
        for (size_t i = 0, count = random_list(seed, numbers); i < count; i++)
            assert_int_equal(packer_next(&packer, array_first(&first), &at), numbers[i]);
        assert_int_equal(packer_next(&packer, array_first(&first), &at), 0);
    }
    assert_int_equal(at.nibble / 2, array_count(&first));
    array_free(&first);
    array_free(&again);
    packer_free(&packer);
}

/* Each stack is a random walk, as in the benchmark. */
static const char *varied_trace(int stacks, int frames)
{
    return simulated("t", FORMAT("machine cpus=16 duration=%dms\nfile ready=no\nprocess\n"
                                 "thread copies=120 run=10ms wait=90ms stacks=App!main walk=%d",
                                 stacks / 12, frames - 1));
}

/*
 * The folded export comes from the stacks without any tree. So awk can build the whole tree from
 * it, as a line for each path with its samples, and make the same lines from the tree's CSV.
 */
TEST(a_whole_tree_has_each_path_of_the_stacks_once)
{
    const char *from_stacks =
        "\"$0\" export \"$1\" --process app | awk -v up=\"$2\" '{ n = split($1, f, \";\"); path = "
        "\"\";"
        "for (i = 2; i <= n; i++) sums[path = path \";\" f[up ? n + 2 - i : i]] += $2 }"
        "END { for (path in sums) print path, sums[path] }' | sort";
    const char *from_tree = "\"$0\" stacks \"$1\" $2 --format csv | awk -F , 'NR > 1 && $1 > 0 {"
                            "print paths[$1] = paths[$1 - 1] \";\" $2, $5 }' | sort";
    const char *path = varied_trace(1500, 12);
    for (int is_up = 0; is_up < 2; is_up++) {
        const char *option = is_up ? "--bottom-up" : "";
        const char *expected = output_of(run_shell(from_stacks, path, option));
        assert_true(*after_lines(expected, 5000));
        assert_true(strcmp(output_of(run_shell(from_tree, path, option)), expected) == 0);
    }
}

/* These have two million nodes, which would take several times the cap if they were all built. */
TEST(memory_follows_the_stacks_and_not_the_nodes)
{
    static const char *const lines[] = {"stacks", "stacks --bottom-up", "stacks --format csv",
                                        "export --format pprof", "--format html"};
    if (!is_plain_build())
        skip();
    const char *path = varied_trace(20000, 100);
    const char *script = "ulimit -v 180000; \"$0\" $2 \"$1\" --jobs 1 -o /dev/null";
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_status(run_shell(script, path, lines[i]), EXITED_DONE);
}

TEST(pages_say_when_they_have_only_the_top_of_a_tree)
{
    const char *path = varied_trace(4000, 60);
    assert_contains(output_of(run_etlcmp(path, "--format", "html")), "To stay small");
    assert_contains(output_of(run_etlcmp("diff", path, path, "--format", "html")), "To stay small");
    path = varied_trace(400, 10);
    assert_lacks(output_of(run_etlcmp(path, "--format", "html")), "To stay small");
    assert_lacks(output_of(run_etlcmp("diff", path, path, "--format", "html")), "To stay small");
}

/* No bucket has two samples, so every frame has as much in its fullest bucket as main() has. */
TEST(the_top_of_a_tree_survives_in_a_short_trace)
{
    static const char *const cases[] = {"1900ms\nprocess\nthread walk=60",
                                        "1900ms\nprocess\nthread walk=190",
                                        "790ms\nprocess\nthread walk=250"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path =
            simulated("t", FORMAT("machine cpus=2 duration=%s run=100ms period=100100 "
                                  "stacks=App!main>App!work,App!main>App!other",
                                  cases[i]));
        const char *page = output_of(run_etlcmp(path, "--format", "html"));
        assert_contains(page, "To stay small");
        assert_contains(page, "[\"App!main\",\"App\"]");
    }
}

RUN_CASES(CASE(the_top_of_a_tree_survives_in_a_short_trace),
          CASE(packed_lists_read_back_and_equal_lists_give_equal_bytes),
          CASE(a_whole_tree_has_each_path_of_the_stacks_once),
          CASE(memory_follows_the_stacks_and_not_the_nodes),
          CASE(pages_say_when_they_have_only_the_top_of_a_tree))

/* A damaged file gives what is left, with a warning, and never more CPU Usage. */
#include "testdata/random.h"
#include "tests/support/traces.h"

static const char *const encodings[] = {"", "file codec=xpress", "file switches=compact",
                                        "file codec=huffman", "file codec=lznt1 pointer=4"};

static void check_remains(struct bytes bytes, const struct opened_trace *whole)
{
    struct opened_trace *part = open_bytes(bytes, WHOLE_TRACE);
    assert_non_null(part);
    assert_true(diagnostics_have_fault(&part->usage->diagnostics));
    assert_true(part->machine->counts.samples <= whole->machine->counts.samples);
    EACH_THREAD (thread, part->machine) {
        uint32_t tid = thread->life.id;
        if (figures_of_tid(part, tid).cpu_usage > figures_of_tid(whole, tid).cpu_usage)
            FAIL("thread %u gained CPU Usage", (unsigned)tid);
    }
    close_trace(part);
}

static size_t buffer_size_at(struct bytes bytes, size_t offset)
{
    struct cursor in = cursor_at(bytes, offset);
    return cursor_u32(&in);
}

/* At most about `count` of the buffers, in four ways each. */
static void destroy_buffers(struct bytes bytes, const struct opened_trace *whole, size_t count)
{
    uint8_t *copy = memory_alloc(bytes.size, 1);
    uint64_t random = bytes.size;
    size_t next = 0;
    for (size_t offset = buffer_size_at(bytes, 0); offset < bytes.size;) {
        size_t size = buffer_size_at(bytes, offset);
        for (int way = 0; way < 4 && offset >= next; way++) {
            memcpy(copy, bytes.data, bytes.size);
            for (size_t i = way == 3 ? 72 : 0; i < size; i++)
                copy[offset + i] = way == 0 ? 0 : way == 1 ? 0xFF : (uint8_t)random_bits(&random);
            check_remains((struct bytes){copy, bytes.size}, whole);
        }
        next = offset >= next ? offset + bytes.size / count : next;
        offset += size;
    }
    free(copy);
}

TEST(a_file_cut_at_any_length)
{
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        struct bytes bytes =
            read_file(simulated("t", FORMAT("%s%s", random_scenario(i + 1), encodings[i])));
        struct opened_trace *whole = open_bytes(bytes, WHOLE_TRACE);
        for (size_t size = 0; size < 360; size++)
            assert_null(open_bytes((struct bytes){bytes.data, size}, WHOLE_TRACE));
        for (size_t size = 600; size < bytes.size; size += 1 + bytes.size / 150)
            check_remains((struct bytes){bytes.data, size}, whole);
        for (size_t size = 0; (size += buffer_size_at(bytes, size)) < bytes.size;)
            check_remains((struct bytes){bytes.data, size}, whole);
        close_trace(whole);
    }
}

TEST(any_one_buffer_destroyed)
{
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        struct bytes bytes =
            read_file(simulated("t", FORMAT("%s%s", random_scenario(i + 7), encodings[i])));
        struct opened_trace *whole = open_bytes(bytes, WHOLE_TRACE);
        destroy_buffers(bytes, whole, 60);
        close_trace(whole);
    }
}

TEST(any_one_buffer_of_a_real_capture_destroyed)
{
    struct bytes bytes = read_file(unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl"));
    struct opened_trace *whole = open_bytes(bytes, WHOLE_TRACE);
    destroy_buffers(bytes, whole, 16);
    close_trace(whole);
}

/* A destroyed buffer could be any CPU's, but one that logs samples throughout has lost little. */
TEST(a_cpu_without_switches_does_not_make_every_wait_unknown)
{
    struct bytes whole = read_file(simulated(
        "t", "machine cpus=2 duration=2s\nsampler tickless=no\nfile ready=yes buffer_kb=8\n"
             "process name=app.exe\nthread cpu=0 from=1ms period=10ms run=6ms"));
    uint8_t *copy = keep(memory_alloc(whole.size, 1));
    double least_ms = 199 * 4; /* all its waits */
    for (size_t offset = 0; (offset += buffer_size_at(whole, offset)) < whole.size * 3 / 4;) {
        if (offset < whole.size / 2)
            continue;
        memcpy(copy, whole.data, whole.size);
        memset(copy + offset, 0, buffer_size_at(whole, offset));
        json_object *latency = etlcmp_json("latency", write_file("damaged", copy, whole.size));
        least_ms = MIN(least_ms, json_number(latency, "threads/0/off_cpu_ms"));
    }
    assert_in_range((uint64_t)least_ms, 600, 199 * 4 - 1);
}

TEST(the_diagnostic_gives_the_offset_and_the_amount)
{
    struct bytes bytes = read_file(demo_trace());
    memset((uint8_t *)bytes.data + 3 * 65536, 0x5A, 65536);
    const char *path = write_file("damaged.etl", bytes.data, bytes.size);
    assert_ends(run_etlcmp(path), EXITED_DONE, "damaged at offset 196608: skipped 65536 bytes");
    assert_ends(run_etlcmp(path, "--strict"), EXITED_UNFIT, "--strict");
    assert_ends(run_etlcmp(write_file("cut.etl", bytes.data, 150000)), EXITED_DONE,
                "cut at offset 150000");
}

RUN_CASES(CASE(a_file_cut_at_any_length), CASE(any_one_buffer_destroyed),
          CASE(any_one_buffer_of_a_real_capture_destroyed),
          CASE(a_cpu_without_switches_does_not_make_every_wait_unknown),
          CASE(the_diagnostic_gives_the_offset_and_the_amount))

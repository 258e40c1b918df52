/* Threads, processes, images and marks keep their identities when records are missing or odd. */
#include "tests/support/runs.h"

#include <stdio.h>

static double usage_of(const char *path, const char *process)
{
    return json_number(process_named(etlcmp_json(path), process), "cpu_usage_ms");
}

TEST(stacks_give_threads_their_process)
{
    static const char *const forms[] = {"plain", "keys"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = app_trace("t", 4000, FORMAT("file threads=no stacks=%s", forms[i]));
        assert_near(usage_of(path, "App.exe"), 800, 0);
        assert_ends(run_etlcmp(path), EXITED_DONE, "the stack records give the process");
    }
}

TEST(without_stacks_too_the_threads_are_said_to_have_no_process)
{
    const char *path = app_trace("t", 4000, "file threads=no stacks=none");
    assert_near(usage_of(path, "Unknown"), 800, 0);
    assert_ends(run_etlcmp(path), EXITED_DONE, "may lack up to about 800.00 ms");
}

TEST(stacks_tell_apart_two_owners_of_one_id)
{
    const char *path =
        simulated("t", "file threads=no\nprocess name=first.exe\n"
                       "thread tid=40 from=1ms to=400ms period=10ms run=5ms stacks=M!f\n"
                       "process name=second.exe\n"
                       "thread tid=40 from=501ms period=10ms run=2ms stacks=M!f");
    assert_near(usage_of(path, "first.exe"), 200, 0);
    assert_near(usage_of(path, "second.exe"), 100, 0);
}

TEST(work_before_a_start_record_is_another_threads)
{
    const char *path = simulated("t", "file rundown=none stacks=none\nprocess name=first.exe\n"
                                      "thread tid=40 from=1ms to=400ms period=10ms run=5ms\n"
                                      "process name=second.exe from=500ms\n"
                                      "thread tid=40 from=1ms period=10ms run=2ms");
    assert_near(usage_of(path, "Unknown"), 200, 0);
    assert_near(usage_of(path, "second.exe"), 100, 0);
}

TEST(a_name_that_the_kernel_cut_comes_from_the_image)
{
    const char *path =
        simulated("t", "file names=cut\nprocess name=AVeryLongProgramName.exe\n"
                       "thread from=1ms period=10ms run=5ms stacks=AVeryLongProgramName.exe!f");
    assert_near(usage_of(path, "AVeryLongProgramName.exe"), 500, 0);
}

TEST(a_mark_can_be_in_either_encoding_and_any_script)
{
    static const char *const encodings[] = {"utf8", "utf16"};
    static const char *const marks[] = {"start", "\xD0\x9F\xD1\x83\xD1\x81", "\xC3\xA9t\xC3\xA9"};
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        for (size_t j = 0; j < COUNT_OF(marks); j++) {
            const char *path = app_trace(
                "t", 4000, FORMAT("file marks=%s\nmark at=1s text=%s", encodings[i], marks[j]));
            assert_string_equal(json_text(etlcmp_json("info", path), "marks/0/text"), marks[j]);
        }
    }
}

TEST(a_header_with_too_few_cpus_loses_none)
{
    static const char busy[] =
        "machine cpus=4\nprocess name=b.exe\nthread cpu=3 from=1ms period=10ms run=2ms\n";
    const char *whole = thread_figures_csv(app_trace("whole", 4000, busy));
    const char *path = app_trace("t", 4000, FORMAT("%sfile header_cpus=1", busy));
    assert_string_equal(thread_figures_csv(path), whole);
    assert_ends(run_etlcmp(path, "--strict"), EXITED_DONE, "the buffers are of 4 CPUs");
}

TEST(a_later_file_of_a_series_lacks_no_buffers)
{
    const char *path = app_trace("t", 4000, "file first_buffer=500");
    assert_ends(run_etlcmp(path, "--strict"), EXITED_DONE, "a later file of a series");
    assert_near(usage_of(path, "App.exe"), 800, 0);
}

TEST(a_dll_that_is_loaded_very_often_keeps_its_name)
{
    enum {
        LOADS = 30000
    };
    static const char header[] =
        "BeginHeader\nSampledProfile, TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, CPU\n"
        "I-Start, TimeStamp, Process Name ( PID), BaseAddr, EndAddr, FileName\n"
        "I-End, TimeStamp, Process Name ( PID), BaseAddr, EndAddr, FileName\nEndHeader\n";
    FILE *out = fopen(write_text("dump", header), "a");
    for (int time = 1000; time <= 1000 * LOADS; time += 1000)
        fprintf(out,
                "I-Start, %d, a.exe (8), 0x1000, 0x2000, plug.dll\n"
                "SampledProfile, %d, a.exe (8), 4, 0x1100, 0\n"
                "I-End, %d, a.exe (8), 0x1000, 0x2000, plug.dll\n",
                time, time + 1, time + 2);
    assert_int_equal(fclose(out), 0);
    json_object *module =
        json_at(etlcmp_json(scratch_path("dump"), "--by", "module"), "processes/0/modules/0");
    assert_string_equal(json_text(module, "name"), "plug.dll");
    assert_near(json_number(module, "samples"), LOADS, 0);
}

TEST(an_unmerged_trace_is_said_to_need_merging)
{
    static const char work[] = "process\nthread run=9ms wait=1ms stacks=app.exe!0x10\n";
    const char *path = simulated("t", work);
    assert_contains(run_etlcmp("stacks", path).out, "-merge");
    assert_contains(run_etlcmp("info", path).out, "-merge");
    assert_ends(run_etlcmp("export", path, "--symbols", scratch_path("")), EXITED_DONE, "-merge");
    path = simulated("t", FORMAT("%smodule name=app.exe pdb=app.pdb guid=%032d", work, 1));
    assert_lacks(output_of(run_etlcmp("stacks", path)), "-merge");
}

RUN_CASES(CASE(stacks_give_threads_their_process),
          CASE(without_stacks_too_the_threads_are_said_to_have_no_process),
          CASE(stacks_tell_apart_two_owners_of_one_id),
          CASE(work_before_a_start_record_is_another_threads),
          CASE(a_name_that_the_kernel_cut_comes_from_the_image),
          CASE(a_mark_can_be_in_either_encoding_and_any_script),
          CASE(a_header_with_too_few_cpus_loses_none),
          CASE(a_later_file_of_a_series_lacks_no_buffers),
          CASE(a_dll_that_is_loaded_very_often_keeps_its_name),
          CASE(an_unmerged_trace_is_said_to_need_merging))

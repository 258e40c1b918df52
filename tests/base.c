#include "base/calendar.h"
#include "base/map.h"
#include "base/pattern.h"
#include "tests/support/traces.h"

#include <time.h>

TEST(dates_agree_with_the_c_library)
{
    for (time_t seconds = 0; seconds < INT64_C(5000000000); seconds += 2000003) {
        char expected[64];
        int64_t filetime = (seconds + INT64_C(11644473600)) * 10000000;
        int64_t parsed;
        bool has_zone;
        strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S.0000000Z", gmtime(&seconds));
        assert_string_equal(keep(calendar_format(filetime)), expected);
        assert_true(calendar_parse(expected, &parsed, &has_zone) && has_zone);
        assert_int_equal(parsed, filetime);
    }
}

TEST(dates_in_other_spellings)
{
    static const char *const wrong[] = {"2023-02-29T00:00Z", "2024-13-01T00:00Z", "2024-01-01",
                                        "2024-01-01T24:00Z", "2024-01-01T00:00Zx"};
    int64_t utc;
    int64_t other;
    bool has_zone;
    assert_true(calendar_parse("2024-02-29T23:30:00.25Z", &utc, &has_zone));
    assert_true(calendar_parse("2024-03-01 01:00:00,250000000+0130", &other, &has_zone));
    assert_int_equal(other, utc);
    assert_true(calendar_parse("2024-02-29T23:30", &other, &has_zone) && !has_zone);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(calendar_parse(wrong[i], &other, &has_zone));
}

TEST(globs)
{
    assert_true(pattern_matches("*CHROME*", "chrome.exe"));
    assert_true(pattern_matches("\xC3\x89?[a-c]*.exe", "\xC3\xA9\xE6\x97\xA5"
                                                       "b.x.exe"));
    assert_true(pattern_matches("a[!0-9][]", "ab[]"));
    assert_false(pattern_matches("a[!0-9]", "a5"));
    assert_false(pattern_matches("*.exe", "a.exe2"));
    assert_false(pattern_matches("a?", "a"));
}

TEST(bytes_that_are_not_text_are_replaced)
{
    assert_string_equal(keep(text_decode(text_as_raw("a\xE9"
                                                     "b"))),
                        "a" TEXT_REPLACEMENT "b");
    assert_string_equal(keep(text_decode((struct raw_text){(const uint8_t *)"\0\xD8"
                                                                            "a\0",
                                                           4, true})),
                        TEXT_REPLACEMENT "a");
    assert_string_equal(keep(text_decode((struct raw_text){(const uint8_t *)"M", 2, true})), "M");
    assert_string_equal(
        keep(text_decode((struct raw_text){(const uint8_t *)"\x3C\xD8\xB5\xDF", 4, true})),
        "\xF0\x9F\x8E\xB5");
}

TEST(assertions_find_a_phrase_wherever_it_wraps)
{
    assert_true(has_phrase("a.h is NOT the\nfile", "NOT the file"));
    assert_true(has_phrase("a.h is NOT\n  the file", "NOT the file"));
    assert_false(has_phrase("a.h is NOT the\n\nfile", "NOT the file"));
    assert_false(has_phrase("a.h is NOT  the file", "NOT the file"));
    assert_false(has_phrase("a.h is NOT the", "NOT the file"));
    assert_false(has_phrase("row\nname", " name"));
    assert_false(has_phrase("name\nrow", "name "));
}

TEST(numbers_in_names_sort_as_numbers)
{
    static const char *const names[] = {
        "",      "run",   "run0",    "run2",     "run2a",
        "run03", "run10", "run10-9", "run10-10", "run99999999999999999999",
        "runa"};
    for (size_t a = 0; a < COUNT_OF(names); a++) {
        for (size_t b = 0; b < COUNT_OF(names); b++)
            assert_int_equal(COMPARE(text_compare_numbered(names[a], names[b]), 0), COMPARE(a, b));
    }
}

static bool is_odd(const void *value)
{
    return *(const int *)value % 2 != 0;
}

/* The keys are of every length up to several times what the hash takes at once. */
TEST(a_map_keeps_its_order_and_its_values_when_others_are_removed)
{
    static const char key[200];
    struct map map = MAP_OF(int);
    const int *values[sizeof key];
    for (size_t size = 0; size < sizeof key; size++) {
        int *value = map_get(&map, key, size);
        *value = (int)size;
        values[size] = value;
    }
    map_remove_if(&map, is_odd);
    assert_int_equal(map_count(&map), sizeof key / 2);
    for (size_t size = 0; size < sizeof key; size++)
        assert_ptr_equal(map_find(&map, key, size), size % 2 ? NULL : values[size]);
    *(int *)map_get_text(&map, "last") = (int)sizeof key;
    int expected = 0;
    MAP_EACH (const int, value, &map) {
        assert_int_equal(*value, expected);
        expected += 2;
    }
    assert_int_equal(expected, sizeof key + 2);
    map_free(&map);
}

RUN_CASES(CASE(a_map_keeps_its_order_and_its_values_when_others_are_removed),
          CASE(numbers_in_names_sort_as_numbers), CASE(dates_agree_with_the_c_library),
          CASE(dates_in_other_spellings), CASE(globs), CASE(bytes_that_are_not_text_are_replaced),
          CASE(assertions_find_a_phrase_wherever_it_wraps))

/*
 * The choices that a message can advise the user to make. Only the user interface knows how they
 * are made, so it supplies their names.
 */
#pragma once

enum user_setting {
    SETTING_CPUS,
    SETTING_DURATION,
    SETTING_INTERVAL,
    SETTING_ARCHIVE_MEMBER,
    SETTING_FURTHER_FILE,
    SETTING_ENCODING,
    SETTING_DECIMAL_MARK,
    SETTING_SAMPLED_TABLE,
    SETTING_PRECISE_TABLE,
    SETTING_RANGE_START,
    SETTING_RANGE_END,
    SETTING_ROW_KIND,
    SETTING_PER_SECOND,
    SETTING_INLINES,
    SETTINGS
};

/* Call it once, before there are threads. Borrows the names. */
void settings_set_names(const char *const names[SETTINGS]);
const char *setting_name(enum user_setting setting);

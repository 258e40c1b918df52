#include "base/settings.h"

static const char *const *setting_names;

void settings_set_names(const char *const names[SETTINGS])
{
    setting_names = names;
}

const char *setting_name(enum user_setting setting)
{
    return setting_names ? setting_names[setting] : "a setting";
}

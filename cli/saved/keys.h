/* Names in a saved summary that both its writer and its reader look up. Dots nest a key in JSON. */
#pragma once

#include "analysis/usage/usage.h"

extern const char *const term_keys[TERMS];
extern const char *const band_keys[BANDS];
extern const char *const hotspot_keys[HOTSPOT_KINDS];
/* That of VERDICT_NONE is NULL. */
extern const char *const verdict_names[VERDICT_UNEXPLAINED + 1];

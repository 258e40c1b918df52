/* Names in a saved summary that both its writer and its reader look up. Dots nest a key in JSON. */
#pragma once

#include "analysis/usage/trust.h"

extern const char *const term_keys[TERMS];
/* As "cause" and "trust" have them. */
extern const char *const term_names[TERMS];
extern const char *const trust_names[TRUST_NEITHER + 1];
extern const char *const complete_keys[MEASURES][2]; /* in "range": the start and the end */
extern const char *const band_keys[BANDS];
extern const char *const hotspot_keys[HOTSPOT_KINDS];
/* That of VERDICT_NONE is NULL. */
extern const char *const verdict_names[VERDICT_UNEXPLAINED + 1];

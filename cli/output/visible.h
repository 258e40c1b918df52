/* Text from a trace, made harmless for a terminal and measured for one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether a character could move the cursor, end a line or reorder the text around it. */
bool is_control(uint32_t letter);

/* The caller frees these. The first spells out controls, as \x1B or \u202E. */
char *visible_text(const char *text);
/* The same, with dots in place of the middle if it is wider than `width`. */
char *visible_shortened(const char *text, size_t width);

size_t visible_width(const char *text);

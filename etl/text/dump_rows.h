/* Turns the rows of an xperf dump into events and facts. */
#pragma once

#include "etl/text/collector.h"
#include "etl/text/dump_layout.h"

struct row_decoder;

/* Borrows the collector. */
struct row_decoder *row_decoder_create(struct collector *collector);
void row_decoder_free(struct row_decoder *decoder);

/* Sets the latest possible time. Later events are rejected, and later facts are clamped to it. */
void row_decoder_limit(struct row_decoder *decoder, int64_t time);
void row_decode(struct row_decoder *decoder, const struct dump_kind *kind,
                const struct dump_layout *layout, struct fields *fields);
/* A stack takes several rows: call this at any other row, and at the end. */
void row_decoder_end_stack(struct row_decoder *decoder);

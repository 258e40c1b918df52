/*
 * Single records of the TPI or the IPI stream, by their index. These streams can take gigabytes,
 * so only the records' offsets are kept, and only as far as the highest index asked for.
 */
#pragma once

#include "base/array.h"
#include "etl/pdb/msf.h"
#include "etl/pdb/record.h"

struct type_stream {
    const struct msf *msf;
    uint32_t number;
    uint32_t first_index;
    UT_array offsets; /* uint32_t: where each record found so far starts, and the last one ends */
};

/* Reads nothing yet. */
struct type_stream type_stream_create(const struct msf *msf, uint32_t number);
void type_stream_free(struct type_stream *stream);

/* The record's bytes, for record_take(). Free them with msf_release() if this succeeds. */
bool type_stream_read(struct type_stream *stream, uint32_t index, struct bytes *bytes,
                      struct error *error);

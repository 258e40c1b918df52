/* The names of inlined functions. An inline site gives only an id: a record of the IPI stream. */
#pragma once

#include "etl/pdb/type_stream.h"

struct function_ids {
    struct type_stream ids;
    struct type_stream types;
};

/* Reads nothing yet. */
struct function_ids function_ids_create(const struct msf *msf);
void function_ids_free(struct function_ids *functions);

/*
 * The qualified name in UTF-8, spelled as a procedure record would spell it, or NULL on failure.
 * The caller frees it.
 */
char *function_ids_name(struct function_ids *functions, uint32_t id, struct error *error);

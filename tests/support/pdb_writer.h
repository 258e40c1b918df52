/*
 * Small PDBs made record by record, for what no compiler that the tests can run would write. The
 * one section of code starts at RVA 0x1000. This shares no code with the reader.
 *
 * A `fields` text has a letter for each argument after it: b, w and d for an unsigned of 1, 2 and 4
 * bytes, s for a terminated string, and x for bytes in hexadecimal. Spaces are ignored in both.
 */
#pragma once

#include "base/array.h"
#include "etl/cursor.h"

struct written_module {
    const char *name;
    UT_array symbols;
    UT_array subsections;
};

struct written_types {
    UT_array records;
    uint32_t count;
};

struct pdb_writer {
    struct written_module modules[2];
    struct written_types types;
    struct written_types ids;
    UT_array strings;
    UT_array omap; /* pairs of an RVA and a linked address */
};

struct pdb_writer pdb_writer_create(void);
/* Frees the writer. The bytes last until the test program ends. */
struct bytes pdb_writer_finish(struct pdb_writer *writer);

void put_fields(UT_array *bytes, const char *fields, ...);
void put_subsection(struct written_module *module, uint32_t kind, const char *fields, ...);
/* These return the string's offset, and the record's index. */
uint32_t put_string(struct pdb_writer *writer, const char *text);
uint32_t put_type(struct written_types *stream, uint16_t kind, const char *fields, ...);
/* The fields are those after the scope's parent and end. Pass the result to close_scope(). */
uint32_t open_scope(struct written_module *module, uint16_t kind, const char *fields, ...);
void close_scope(struct written_module *module, uint32_t scope);

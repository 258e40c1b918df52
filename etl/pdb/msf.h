/* The MSF 7 container of a PDB: numbered streams, scattered over blocks of one size. */
#pragma once

#include "etl/container/source.h"

struct msf;

/* The streams whose numbers are the same in every PDB. */
enum {
    INFO_STREAM = 1,
    TPI_STREAM = 2, /* types */
    DBI_STREAM = 3,
    IPI_STREAM = 4, /* the ids of functions and strings */
};

enum {
    INFO_HEADER_SIZE = 28,
    MSF_NO_STREAM = 0xFFFF,
    MSF_SIGNATURE_SIZE = 64, /* enough to tell every kind of PDB */
};

#define MSF_WHOLE_STREAM SIZE_MAX

/* Takes a file's first bytes. Portable, MSFZ and pre-7 PDBs are ERROR_UNSUPPORTED. */
bool msf_check_signature(struct bytes head, struct error *error);
/* Borrows the source. */
struct msf *msf_open(const struct source *source, struct error *error);
void msf_close(struct msf *msf);

uint64_t msf_file_size(const struct msf *msf);
/*
 * Reads up to `limit` bytes of a stream. Free them with msf_release(). MSF_NO_STREAM reads as
 * empty.
 */
bool msf_read(const struct msf *msf, uint32_t stream, size_t limit, struct bytes *bytes,
              struct error *error);
/* The same, from an offset in the stream. */
bool msf_read_at(const struct msf *msf, uint32_t stream, uint64_t offset, size_t limit,
                 struct bytes *bytes, struct error *error);
void msf_release(struct bytes bytes);

/* Says that `part` of the PDB is damaged, and returns false. */
bool msf_damaged(struct error *error, const char *part);

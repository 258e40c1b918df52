/* Gets from a path to a trace's bytes, through pipes, gzip, zip and 7z. */
#ifndef ETL_CONTAINER_CONTAINER_H
#define ETL_CONTAINER_CONTAINER_H

#include "etl/trace.h"

/* The caller's tests for choosing among an archive's files. This module knows no trace format. */
struct member_filter {
    bool (*is_trace)(struct bytes head, const struct trace_options *options);
    bool (*has_cpu_events)(const struct source *source, const struct trace_options *options);
};

/* Whether the first bytes of a file are those of gzip, zip or 7z. */
bool container_recognises(struct bytes head);

struct container;

/*
 * Opens a file, and unpacks it if it is compressed or an archive. "-" is standard input. The
 * container owns the sources and the name that the functions below return.
 */
struct container *container_open(const char *path, const struct trace_options *options,
                                 const struct member_filter *filter, struct error *error);
void container_close(struct container *container);

const struct source *container_source(const struct container *container);
/* The zip or 7z archive that the trace came out of, or NULL. */
const struct source *container_archive(const struct container *container);
/* The trace's name in its archive, as UTF-8, or NULL. */
const char *container_member(const struct container *container);
/* Whether damage kept the end of the source from being unpacked. */
bool container_is_cut(const struct container *container);
/* Adds what was skipped or could not be unpacked. */
void container_add_diagnostics(const struct container *container, struct diagnostics *diagnostics);

#endif

/* Gets from a path to a trace's bytes, through pipes, gzip, zip and 7z. */
#ifndef ETL_CONTAINER_CONTAINER_H
#define ETL_CONTAINER_CONTAINER_H

#include "etl/trace.h"

/* How to choose among an archive's files, without knowing any trace format. */
struct member_filter {
    bool (*is_trace)(struct bytes head, const struct trace_options *options);
    bool (*has_cpu_events)(const struct source *source, const struct trace_options *options);
};

/* Whether it starts as gzip, zip or 7z does. */
bool container_recognises(struct bytes head);

struct container;

/* "-" is standard input. Anything that is not an archive or compressed stands for itself. */
struct container *container_open(const char *path, const struct trace_options *options,
                                 const struct member_filter *filter, struct error *error);
void container_close(struct container *container);

const struct source *container_source(const struct container *container);
/* The zip or 7z archive that it came out of, or NULL. */
const struct source *container_archive(const struct container *container);
/* The trace's name in its archive, as UTF-8, or NULL. */
const char *container_member(const struct container *container);
/* What was passed over or could not be unpacked. */
/* Whether damage kept the end of the source from being unpacked. */
bool container_is_cut(const struct container *container);
void container_add_diagnostics(const struct container *container, struct diagnostics *diagnostics);

#endif

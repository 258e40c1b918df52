/* Gets from a path to a trace's bytes, through pipes, gzip, zip and 7z. */
#pragma once

#include "etl/container/spool.h"

/* The caller's tests for choosing among an archive's files. This module knows no trace format. */
struct member_filter {
    bool (*is_trace)(struct bytes head, const struct trace_options *options);
    /* NULL if all the files that pass `is_trace` are equally good. */
    bool (*has_cpu_events)(const struct source *source, const struct trace_options *options);
};

/* Whether the first bytes of a file are those of gzip, zip or 7z. */
bool container_recognises(struct bytes head);

/* It owns its sources and the name. */
struct container {
    struct source *source;
    struct source *archive;         /* the zip or 7z archive that `source` came out of, or NULL */
    char *member;                   /* the name in that archive, as UTF-8, or NULL */
    struct diagnostics diagnostics; /* a fault means that the end of `source` is missing */
    struct unpack_limit limit;
};

/* Opens a file, and unpacks it if it is compressed or an archive. "-" is standard input. */
struct container *container_open(const char *path, const struct trace_options *options,
                                 const struct member_filter *filter, struct error *error);
void container_close(struct container *container);

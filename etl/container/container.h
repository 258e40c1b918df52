/* Gets from a path to a trace's bytes, through pipes, gzip, zip, 7z and compound files. */
#pragma once

#include "etl/container/spool.h"

enum {
    CONTAINER_MAX_FILES = 200 /* of one recording; each stays open */
};

struct container;

/* The caller's tests for choosing among an archive's files. This module knows no trace format. */
struct member_filter {
    bool (*is_trace)(struct bytes head, const struct trace_options *options);
    /* NULL if all the files that pass `is_trace` are equally good. */
    bool (*has_cpu_events)(const struct source *source, const struct trace_options *options);
    /*
     * Gets an archive's traces, of which those without CPU events are marked as left out. Returns
     * whether the others are one recording, and if so unmarks what else belongs to it. NULL if
     * files are never joined.
     */
    bool (*find_recording)(struct container *list, const struct trace_options *options);
};

/* Whether the first bytes of a file are those of gzip, zip or 7z. */
bool container_recognises(struct bytes head);

/* Whether it is a compound file that holds a trace. It unpacks only the start of each stream. */
bool container_is_diagsession(const char *path, const struct trace_options *options,
                              const struct member_filter *filter);

/* One file, and a list of the others of its recording. It owns all that it points to. */
struct container {
    struct source *source;
    struct source *archive; /* that `source` came out of; only the first of its files has it */
    char *path;             /* as it was given; only the first of its files has it */
    char *member;           /* the name in that archive, as UTF-8, or NULL */
    char *name;             /* tells it from the others in messages */
    struct diagnostics diagnostics; /* a fault means that the end of `source` is missing */
    struct unpack_limit limit;
    bool is_left_out; /* only for `find_recording` */
    struct container *next;
};

/*
 * Opens a file, and unpacks it if it is compressed or an archive. "-" is standard input. The
 * options' further paths are not opened.
 */
struct container *container_open(const char *path, const struct trace_options *options,
                                 const struct member_filter *filter, struct error *error);
void container_close(struct container *container);

/* --source: the hottest functions' source, beside their Weight. */
#pragma once

#include "analysis/stacks/listings.h"
#include "cli/options/arguments.h"
#include "cli/output/document.h"

/* Fails if --source is given, and is no folder or does not go with the format. */
bool source_check_options(const struct arguments *arguments, struct error *error);

struct source_request {
    const char *folder;
    const struct hotspots *hotspots; /* with lines */
    const struct machine *machine;
    const struct function *only; /* as for listings_create() */
    double whole;                /* the Weight that is 100% */
};

void document_source(struct document *document, const struct source_request *request);

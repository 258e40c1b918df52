/* The subject of --sampled and --precise. */
#ifndef CLI_FROM_TABLES_H
#define CLI_FROM_TABLES_H

#include "cli/subject.h"

/* As subject_run(). */
enum exit_code subject_run_on_tables(const struct arguments *arguments, subject_work *work);

#endif

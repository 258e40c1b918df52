/* The buffers and the record headers of an ETL file. */
#pragma once

#include "testdata/payload.h"

struct etl_output;

struct etl_output *etl_output_start(const struct scenario *scenario, FILE *file);
/* The event gives the record's time, its CPU, and the thread and process in its header. */
void etl_output_add(struct etl_output *output, const struct sim_event *event,
                    const struct payload *payload);
/* Frees the output. */
void etl_output_finish(struct etl_output *output);

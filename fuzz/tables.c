#include "analysis/recording.h"
#include "etl/totals.h"
#include "fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct totals tables[2];
    struct source *halves[] = {
        source_from_memory((struct bytes){data, size / 2}),
        source_from_memory((struct bytes){data + size / 2, size - size / 2})};
    bool has_sampled = totals_read(&tables[0], halves[0], &(struct totals_request){true}, &error);
    bool has_precise = totals_read(&tables[1], halves[1], &(struct totals_request){false}, &error);
    recording_free(recording_from_tables(has_sampled ? &tables[0] : NULL,
                                         has_precise ? &tables[1] : NULL,
                                         &(struct trace_options){0}, &error));
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        totals_free(&tables[i]);
        source_close(halves[i]);
    }
    return 0;
}

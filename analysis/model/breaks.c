#include "analysis/model/breaks.h"

void breaks_finish(struct breaks *breaks)
{
    span_set_finish(&breaks->all);
    span_set_finish(&breaks->gaps);
}

void breaks_add_damage(struct breaks *breaks, uint16_t cpu, int64_t since)
{
    int64_t key[] = {cpu, since};
    map_get(&breaks->damaged_spans, key, sizeof key);
}

void breaks_free(struct breaks *breaks)
{
    span_set_free(&breaks->all);
    span_set_free(&breaks->gaps);
    map_free(&breaks->damaged_spans);
}

bool breaks_have_damage(const struct breaks *breaks, uint16_t cpu, int64_t since)
{
    int64_t key[] = {cpu, since};
    return map_count(&breaks->damaged_spans) > 0 &&
           map_find(&breaks->damaged_spans, key, sizeof key);
}

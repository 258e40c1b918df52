/* Happenings as ETL records, with the kernel's two caches: compact switches and stack keys. */
#include "testdata/etl_file.h"

enum {
    BATCH_THREADS = 16,
    BATCH_HEADER_SIZE = 8 + BATCH_THREADS * 5,
    FULL_BATCH_SIZE = 400,
    STACK_KEYS = 5, /* few, so that they are reused */
};

struct switch_batch {
    struct payload payload;
    uint32_t tids[BATCH_THREADS];
    size_t tid_count;
    uint64_t timestamp;
};

struct cached_stack {
    const struct code_stack *stack;
    bool is_kernel_part;
    int64_t since;
    int64_t used;
};

struct recorder {
    const struct scenario *scenario;
    struct etl_output *output;
    struct payload payload;
    struct switch_batch *batches;
    struct cached_stack keys[STACK_KEYS];
    size_t next_key;
};

static void *start(const struct scenario *scenario, FILE *file)
{
    struct recorder *recorder = memory_alloc(1, sizeof *recorder);
    *recorder = (struct recorder){scenario, etl_output_start(scenario, file), {scenario}};
    recorder->batches = memory_alloc((size_t)scenario->cpus, sizeof *recorder->batches);
    return recorder;
}

static void flush_batch(struct recorder *recorder, const struct happening *now)
{
    struct switch_batch *batch = &recorder->batches[now->cpu];
    memcpy(batch->payload.bytes + 8, batch->tids, sizeof batch->tids);
    if (batch->payload.size > 0)
        etl_output_add(recorder->output, now, &batch->payload);
    batch->payload.size = batch->tid_count = 0;
}

static void add_compact_switch(struct recorder *recorder, const struct happening *happening)
{
    struct switch_batch *batch = &recorder->batches[happening->cpu];
    struct payload *payload = &batch->payload;
    uint64_t timestamp = sim_timestamp(recorder->scenario, happening->time);
    if (payload->size > FULL_BATCH_SIZE || batch->tid_count == BATCH_THREADS ||
        timestamp - batch->timestamp >= 1 << 30)
        flush_batch(recorder, happening);
    if (payload->size == 0) {
        payload->scenario = recorder->scenario;
        payload_start(payload, 0x0525, 2);
        payload_add(payload, NULL, BATCH_HEADER_SIZE, batch->timestamp = timestamp);
    }
    uint64_t delta = timestamp - batch->timestamp;
    batch->timestamp = timestamp;
    if (!happening->old) {
        payload_add(payload, NULL, delta < 1 << 14 ? 2 : 4, delta << 2 | (delta >= 1 << 14));
        return;
    }
    uint64_t index = 0;
    uint64_t priority = (uint64_t)happening->old->priority;
    uint64_t state = happening->old_waits ? 6 : 0x27 + 1;
    while (index < batch->tid_count && batch->tids[index] != sim_tid(happening->old))
        index++;
    batch->tid_count = MAX(batch->tid_count, index + 1);
    batch->tids[index] = sim_tid(happening->old);
    payload->bytes[8 + sizeof batch->tids + index] = (uint8_t)priority;
    if (delta < 1 << 17)
        payload_add(payload, NULL, 4, 2 | index << 2 | state << 9 | delta << 15);
    else
        payload_add(payload, NULL, 8, 3 | delta << 2 | index << 32 | state << 36 | priority << 42);
}

static void define_key(struct recorder *recorder, size_t key, uint16_t hook,
                       const struct happening *now)
{
    if (!recorder->keys[key].stack)
        return;
    payload_start(&recorder->payload, hook, 2);
    payload_add(&recorder->payload, NULL, 0, 0x1000 + key);
    payload_add_frames(&recorder->payload, recorder->keys[key].stack,
                       recorder->keys[key].is_kernel_part);
    etl_output_add(recorder->output, now, &recorder->payload);
}

static void add_stack_part(struct recorder *recorder, const struct happening *happening,
                           bool is_kernel_part)
{
    size_t key = 0;
    while (key < STACK_KEYS && (recorder->keys[key].stack != happening->stack ||
                                recorder->keys[key].is_kernel_part != is_kernel_part))
        key++;
    /* Records of one time on two CPUs have no order, so no key changes hands within one. */
    bool is_keyed = recorder->scenario->stacks == STACKS_KEYS &&
                    (key < STACK_KEYS ? recorder->keys[key].since
                                      : recorder->keys[recorder->next_key].used) < happening->time;
    if (is_keyed && key == STACK_KEYS) {
        key = recorder->next_key;
        recorder->next_key = (key + 1) % STACK_KEYS;
        define_key(recorder, key, 0x1823, happening);
        recorder->keys[key] =
            (struct cached_stack){happening->stack, is_kernel_part, happening->time};
    }
    payload_of_stack(&recorder->payload,
                     !is_keyed        ? 0x1820
                     : is_kernel_part ? 0x1825
                                      : 0x1826,
                     happening);
    if (is_keyed) {
        recorder->keys[key].used = happening->time;
        payload_add(&recorder->payload, NULL, 0, 0x1000 + key);
    } else {
        payload_add_frames(&recorder->payload, happening->stack, is_kernel_part);
    }
    etl_output_add(recorder->output, happening, &recorder->payload);
}

static void write_happening(void *state, const struct happening *happening)
{
    struct recorder *recorder = state;
    const struct code_stack *stack =
        recorder->scenario->stacks == STACKS_NONE ? NULL : happening->stack;
    if (happening->kind == HAPPENED_SWITCH && recorder->scenario->switches == SWITCHES_COMPACT) {
        add_compact_switch(recorder, happening);
        return;
    }
    if (happening->kind == HAPPENED_IMAGE && payload_of_pdb(&recorder->payload, happening))
        etl_output_add(recorder->output, happening, &recorder->payload);
    payload_of(&recorder->payload, happening);
    etl_output_add(recorder->output, happening, &recorder->payload);
    if (stack && stack->kernel_depth > 0)
        add_stack_part(recorder, happening, true);
    if (stack && stack->depth > stack->kernel_depth)
        add_stack_part(recorder, happening, false);
}

static void finish(void *state)
{
    struct recorder *recorder = state;
    struct happening end = {.time = recorder->scenario->duration};
    for (size_t key = 0; key < STACK_KEYS; key++)
        define_key(recorder, key, 0x1824, &end);
    for (; end.cpu < recorder->scenario->cpus; end.cpu++)
        flush_batch(recorder, &end);
    etl_output_finish(recorder->output);
    free(recorder->batches);
    free(recorder);
}

const struct writer etl_writer = {start, write_happening, finish};

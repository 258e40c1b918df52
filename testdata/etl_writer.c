/* Writes events as ETL records. Like the kernel, it can batch switches and cache stacks by key. */
#include "testdata/etl_file.h"
#include "testdata/providers.h"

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
    int64_t defined_at;
    int64_t used_at;
};

struct session {
    const struct scenario *scenario;
    struct etl_output *output;
    struct payload payload;
    struct switch_batch *batches;
    struct cached_stack keys[STACK_KEYS];
    size_t next_key;
};

static void *start(const struct scenario *scenario, FILE *file)
{
    struct session *session = memory_alloc(1, sizeof *session);
    *session = (struct session){scenario, etl_output_start(scenario, file), {scenario}};
    session->batches = memory_alloc((size_t)scenario->cpus, sizeof *session->batches);
    return session;
}

static void flush_batch(struct session *session, const struct sim_event *now)
{
    struct switch_batch *batch = &session->batches[now->cpu];
    memcpy(batch->payload.bytes + 8, batch->tids, sizeof batch->tids);
    if (batch->payload.size > 0)
        etl_output_add(session->output, now, &batch->payload);
    batch->payload.size = batch->tid_count = 0;
}

static void add_compact_switch(struct session *session, const struct sim_event *event)
{
    struct switch_batch *batch = &session->batches[event->cpu];
    struct payload *payload = &batch->payload;
    uint64_t timestamp = sim_timestamp(session->scenario, event->time);
    if (payload->size > FULL_BATCH_SIZE || batch->tid_count == BATCH_THREADS ||
        timestamp - batch->timestamp >= 1 << 30)
        flush_batch(session, event);
    if (payload->size == 0) {
        payload->scenario = session->scenario;
        payload_start(payload, 0x0525, 2);
        payload_add(payload, NULL, BATCH_HEADER_SIZE, batch->timestamp = timestamp);
    }
    uint64_t delta = timestamp - batch->timestamp;
    batch->timestamp = timestamp;
    if (!event->old) {
        payload_add(payload, NULL, delta < 1 << 14 ? 2 : 4, delta << 2 | (delta >= 1 << 14));
        return;
    }
    uint64_t index = 0;
    uint64_t priority = (uint64_t)event->old->priority;
    uint64_t state = event->old_waits ? 6 : (uint64_t)session->scenario->wait_reasons + 1;
    while (index < batch->tid_count && batch->tids[index] != sim_tid(event->old))
        index++;
    batch->tid_count = MAX(batch->tid_count, index + 1);
    batch->tids[index] = sim_tid(event->old);
    payload->bytes[8 + sizeof batch->tids + index] = (uint8_t)priority;
    if (delta < 1 << 17)
        payload_add(payload, NULL, 4, 2 | index << 2 | state << 9 | delta << 15);
    else
        payload_add(payload, NULL, 8, 3 | delta << 2 | index << 32 | state << 36 | priority << 42);
}

static void define_key(struct session *session, size_t key, uint16_t hook,
                       const struct sim_event *now)
{
    if (!session->keys[key].stack)
        return;
    payload_start(&session->payload, hook, 2);
    payload_add(&session->payload, NULL, 0, 0x1000 + key);
    payload_add_frames(&session->payload, session->keys[key].stack,
                       session->keys[key].is_kernel_part);
    etl_output_add(session->output, now, &session->payload);
}

static void add_stack_part(struct session *session, const struct sim_event *event,
                           bool is_kernel_part)
{
    size_t key = 0;
    while (key < STACK_KEYS && (session->keys[key].stack != event->stack ||
                                session->keys[key].is_kernel_part != is_kernel_part))
        key++;
    /* Records with one timestamp on two CPUs can be read in either order. So a key is not used
     * again at the time of its definition, nor redefined at the time of its last use. */
    bool is_keyed = session->scenario->stacks == STACKS_KEYS && !event->stack->is_temporary &&
                    (key < STACK_KEYS ? session->keys[key].defined_at
                                      : session->keys[session->next_key].used_at) < event->time;
    if (is_keyed && key == STACK_KEYS) {
        key = session->next_key;
        session->next_key = (key + 1) % STACK_KEYS;
        define_key(session, key, 0x1823, event);
        session->keys[key] = (struct cached_stack){event->stack, is_kernel_part, event->time};
    }
    payload_of_stack(&session->payload,
                     !is_keyed        ? 0x1820
                     : is_kernel_part ? 0x1825
                                      : 0x1826,
                     event);
    if (is_keyed) {
        session->keys[key].used_at = event->time;
        payload_add(&session->payload, NULL, 0, 0x1000 + key);
    } else {
        payload_add_frames(&session->payload, event->stack, is_kernel_part);
    }
    etl_output_add(session->output, event, &session->payload);
}

static void write_record(void *state, const struct sim_event *event)
{
    struct session *session = state;
    const struct code_stack *stack = session->scenario->stacks == STACKS_NONE ? NULL : event->stack;
    if (event->kind == SIM_EVENT_SWITCH && session->scenario->switches == SWITCHES_COMPACT) {
        add_compact_switch(session, event);
        return;
    }
    if (event->kind == SIM_EVENT_NAMED) {
        provider_write_event(session->output, &session->payload, event);
        return;
    }
    if (event->kind == SIM_EVENT_IMAGE && payload_of_pdb(&session->payload, event))
        etl_output_add(session->output, event, &session->payload);
    payload_of(&session->payload, event);
    etl_output_add(session->output, event, &session->payload);
    if (stack && stack->kernel_depth > 0)
        add_stack_part(session, event, true);
    if (stack && stack->depth > stack->kernel_depth)
        add_stack_part(session, event, false);
}

static void finish(void *state)
{
    struct session *session = state;
    struct sim_event end = {.time = session->scenario->duration};
    for (size_t key = 0; key < STACK_KEYS; key++)
        define_key(session, key, 0x1824, &end);
    provider_write_descriptions(session->output, &session->payload, &end);
    for (; end.cpu < session->scenario->cpus; end.cpu++)
        flush_batch(session, &end);
    etl_output_finish(session->output);
    free(session->batches);
    free(session);
}

const struct writer etl_writer = {start, write_record, finish};

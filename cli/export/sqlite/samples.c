/*
 * The tables of samples and stacks. A sample's stack may be known only at the trace's end, so the
 * samples wait in temporary tables, and not in memory. A sample's label is its ID.
 */
#include "cli/export/sqlite/tables.h"

static uint64_t add_sample(void *context, const struct sample *sample)
{
    struct sql_export *sql = context;
    bool has_flags = sql->input->summary->usage->has.sample_flags;
    sql->sample_count++;
    DATABASE_INSERT(sql->database, SQL_NEW_SAMPLES, sql_integer(sql->sample_count),
                    sql_thread_id(sql, sample->thread), sql_integer(sample->cpu),
                    sql_integer(sample->time), sql_integer(sample->weight),
                    sql_address(sample->address),
                    sql_integer_if(has_flags, (sample->flags & SAMPLE_IN_DPC) != 0),
                    sql_integer_if(has_flags, (sample->flags & SAMPLE_IN_ISR) != 0));
    return (uint64_t)sql->sample_count;
}

static struct sql_value stack_number(const struct stack *stack)
{
    return sql_integer((int64_t)stack->index + 1);
}

static void add_match(void *context, const struct labelled_samples *samples)
{
    const struct sql_export *sql = context;
    DATABASE_INSERT(sql->database, SQL_MATCHES, sql_integer((int64_t)samples->label),
                    stack_number(samples->stack), SQL_NULL);
}

static void add_merge(void *context, uint64_t kept, uint64_t merged)
{
    const struct sql_export *sql = context;
    DATABASE_INSERT(sql->database, SQL_MATCHES, sql_integer((int64_t)merged), SQL_NULL,
                    sql_integer((int64_t)kept));
}

struct sample_labeller sql_sample_labeller(struct sql_export *sql)
{
    return (struct sample_labeller){sql, add_sample, add_match, add_merge};
}

static void write_stack(struct sql_export *sql, const struct stack *stack, UT_array *scratch)
{
    const struct frame *const *frames = stack_frames(stack, scratch);
    int64_t count = (int64_t)array_count(scratch);
    bool is_logged = stack_is_logged(stack);
    struct sql_value id = stack_number(stack);
    DATABASE_INSERT(sql->database, SQL_LEAVES, id, is_logged ? id : SQL_NULL,
                    sql_frame_id(sql, frames[0]));
    if (!is_logged)
        return;
    DATABASE_INSERT(sql->database, SQL_STACKS, id, sql_thread_id(sql, stack->thread),
                    sql_integer(count));
    for (int64_t depth = 0; depth < count; depth++)
        DATABASE_INSERT(sql->database, SQL_STACK_FRAMES, id, sql_integer(depth),
                        sql_frame_id(sql, frames[depth]));
}

void sql_write_samples(struct sql_export *sql)
{
    UT_array scratch = ARRAY_OF(const struct frame *);
    MAP_EACH (const struct stack, stack, &sql->input->profile->distinct)
        write_stack(sql, stack, &scratch);
    array_free(&scratch);

    /* A sample that others were merged into may have been merged itself. */
    database_repeat(sql->database, "UPDATE matches SET (stack, same_as) ="
                                   " (SELECT stack, same_as FROM matches kept"
                                   "  WHERE kept.sample_id = matches.same_as) "
                                   "WHERE same_as IS NOT NULL");
    database_run(sql->database,
                 "INSERT INTO samples SELECT id, thread_id, cpu, time_ns, weight_ns, stack_id,"
                 " frame_id, address, is_in_dpc, is_in_isr "
                 "FROM new_samples LEFT JOIN matches ON sample_id = id "
                 "LEFT JOIN leaves USING (stack) ORDER BY id");
}

/* Where the waiters on a critical path waited, and where their wakers woke them. */
#include "cli/timing/path.h"
#include "cli/views/columns.h"

enum {
    MOST_FRAMES = 10 /* for people */
};

/* A switch's stack is the new thread's, and a ReadyThread record's is the waker's. */
enum side {
    WAITER,
    WAKER,
    SIDES
};

/* It has no thread if there is no such event. */
static struct asked_stack event_of(const struct wait *wait, enum side side)
{
    if (!wait->thread || (side == WAITER ? wait->start != WAIT_BLOCKED || wait->is_unfinished
                                         : !wait->is_woken || !wait->is_known))
        return (struct asked_stack){0};
    return side == WAITER ? (struct asked_stack){wait->thread, wait->span.end, wait->cpu}
                          : (struct asked_stack){wait->waker, wait->ready_at, wait->wake_cpu};
}

static int compare_events(const void *left, const void *right)
{
    const struct asked_stack *a = left;
    const struct asked_stack *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->thread != b->thread ? lifetime_compare(&a->thread->life, &b->thread->life)
                                  : COMPARE(a->cpu, b->cpu);
}

bool path_ask_for_stacks(struct path_view *view)
{
    bool has_idle = false;
    ARRAY_EACH (const struct segment, segment, &view->path->longest) {
        for (enum side side = 0; side < SIDES; side++) {
            struct asked_stack event = event_of(&segment->wait, side);
            array_append(&view->stacks, &event, event.thread != NULL);
            has_idle |= event.thread && process_is_idle(event.thread->process);
        }
    }
    array_sort_distinct(&view->stacks, compare_events);
    return has_idle;
}

/* It has no thread if the trace lacks it. */
static struct stack stack_of(const struct path_view *view, const struct wait *wait, enum side side)
{
    struct asked_stack event = event_of(wait, side);
    if (!event.thread)
        return (struct stack){0};
    const struct asked_stack *asked =
        bsearch(&event, array_first(&view->stacks), array_count(&view->stacks), sizeof event,
                compare_events);
    struct stack stack = asked->found;
    /* A DPC's stack goes on into whatever it interrupted, which had no part in the wake-up. */
    if (side == WAKER && wait->is_woken_by_dpc)
        stack.has_user_part = false;
    return stack_is_logged(&stack) ? stack : (struct stack){0};
}

void path_add_stack_details(const struct path_view *view, const struct wait *wait,
                            struct table *table)
{
    static const char *const keys[SIDES] = {"wait_stack", "wake_stack"};
    struct function_list list = function_list_create(GROUP_NONE);
    for (enum side side = 0; side < SIDES; side++) {
        struct stack stack = stack_of(view, wait, side);
        struct table *frames = table_add_detail(table, table_create(keys[side]));
        size_t depth = 0;
        const struct function *const *functions =
            stack.thread ? function_list_fill(&list, &stack, &depth) : NULL;
        TABLE_COLUMNS(frames, {NULL, "", COLUMN_TEXT});
        for (size_t i = 0; i < depth; i++)
            TABLE_CELLS(frames, cell_text(functions[i]->name));
    }
    function_list_free(&list);
}

/* Every such stack begins in the kernel's scheduler, so that is left out if anything follows. */
static char *describe_stack(const struct stack *stack, enum grouping grouping)
{
    struct function_list list = function_list_create(grouping);
    size_t depth;
    const struct function *const *functions = function_list_fill(&list, stack, &depth);
    size_t first = 0;
    while (first < depth && module_is_ntoskrnl(functions[first]->module))
        first++;
    if (first == depth)
        first = 0;
    char *text = NULL;
    for (size_t i = first; i < MIN(depth, first + MOST_FRAMES); i++)
        text_append(&text, "%s%s", text ? " < " : "", functions[i]->name);
    if (depth > first + MOST_FRAMES)
        text_append(&text, " < %zu more", depth - first - MOST_FRAMES);
    function_list_free(&list);
    return text;
}

static char *describe_side(const struct path_view *view, const struct wait *wait, enum side side)
{
    struct stack stack = stack_of(view, wait, side);
    char *text = side == WAITER                            ? describe_thread(wait->thread, true)
                 : wait->is_woken && wait->is_woken_by_dpc ? text_copy("a DPC")
                 : wait_is_ended_by_thread(wait)           ? describe_thread(wait->waker, true)
                                                           : text_copy("unknown");
    char *frames = stack.thread ? describe_stack(&stack, view->grouping) : NULL;
    text_append(&text, ": %s", frames ? frames : "no stack");
    free(frames);
    return text;
}

size_t path_show_stacks(const struct path_view *view, const struct wait *wait, struct map *shown,
                        struct document *document)
{
    if (!stack_of(view, wait, WAITER).thread && !stack_of(view, wait, WAKER).thread)
        return 0;
    char *waiter = describe_side(view, wait, WAITER);
    char *waker = describe_side(view, wait, WAKER);
    char *both = text_format("%s\n%s", waiter, waker);
    size_t *number = map_get_text(shown, both);
    if (*number == 0) {
        *number = map_count(shown);
        if (*number == 1)
            document_heading(
                document, "Where they waited and were woken; each function is called by the next");
        struct table *record = document_table(document, record_create(NULL));
        record_add(record, "Stacks", NULL, COLUMN_ID, cell_count(*number));
        record_add(record, "Waiter", NULL, COLUMN_TEXT, cell_text(waiter));
        record_add(record, "Waker", NULL, COLUMN_TEXT, cell_text(waker));
    }
    free(waiter);
    free(waker);
    free(both);
    return *number;
}

static bool is_missing(const struct path_view *view, enum side side)
{
    bool is_wanted = false;
    ARRAY_EACH (const struct segment, segment, &view->path->longest) {
        const struct wait *wait = &segment->wait;
        if (stack_of(view, wait, side).thread)
            return false;
        is_wanted |=
            event_of(wait, side).thread && (side == WAITER || wait_is_ended_by_thread(wait));
    }
    return is_wanted;
}

void path_mention_missing_stacks(const struct path_view *view, struct document *document)
{
    bool lacks_waits = is_missing(view, WAITER);
    bool lacks_wakes = is_missing(view, WAKER);
    if (lacks_waits || lacks_wakes)
        document_say(document,
                     "No stack shows where these threads %s; to record that, add to xperf: "
                     "-stackwalk CSwitch+ReadyThread",
                     !lacks_wakes  ? "waited"
                     : lacks_waits ? "waited or woke each other"
                                   : "woke each other");
}

#include "etl/pdb/annotations.h"

enum opcode {
    PADDING,
    CODE_OFFSET,
    CHANGE_CODE_OFFSET_BASE,
    CHANGE_CODE_OFFSET,
    CHANGE_CODE_LENGTH,
    CHANGE_FILE,
    CHANGE_LINE_OFFSET,
    CHANGE_LINE_END_DELTA,
    CHANGE_RANGE_KIND,
    CHANGE_COLUMN_START,
    CHANGE_COLUMN_END_DELTA,
    CHANGE_CODE_OFFSET_AND_LINE_OFFSET,
    CHANGE_CODE_LENGTH_AND_CODE_OFFSET,
    CHANGE_COLUMN_END,
};

struct state {
    UT_array *ranges;
    bool is_open; /* the last range has no length yet, so it ends where the next begins */
    uint32_t block;
    uint64_t offset;
    uint32_t file;
    int64_t line;
    bool knows_line;
};

/* One, two or four bytes, high byte first. The first one's top bits are 0, 10 or 110. */
static uint32_t take_number(struct cursor *in)
{
    uint32_t first = cursor_u8(in);
    if (first < 0x80)
        return first;
    if (first < 0xC0)
        return (first & 0x3F) << 8 | cursor_u8(in);
    if (first >= 0xE0)
        in->overrun = true;
    uint32_t value = first & 0x1F;
    for (int i = 0; i < 3; i++)
        value = value << 8 | cursor_u8(in);
    return value;
}

/* The lowest bit is the sign. */
static int64_t as_signed(uint32_t number)
{
    int64_t magnitude = number >> 1;
    return number & 1 ? -magnitude : magnitude;
}

static void end_range(struct state *state, uint64_t end)
{
    struct annotated_range *last = array_at(state->ranges, array_count(state->ranges) - 1);
    last->end = end;
    state->is_open = false;
}

/* Until its end is given, a range is known to hold only its first byte. */
static void begin_range(struct state *state, uint32_t distance)
{
    state->offset += distance;
    if (state->is_open)
        end_range(state, state->offset);
    struct annotated_range range = {
        state->block, state->offset, state->offset + 1,
        source_line_of(state->file, state->knows_line ? state->line : 0)};
    array_append(state->ranges, &range, 1);
    state->is_open = true;
}

static bool apply(struct state *state, uint32_t opcode, struct cursor *in)
{
    uint32_t operand = take_number(in);
    switch (opcode) {
    case CODE_OFFSET:
        state->offset = operand;
        return true;
    case CHANGE_CODE_OFFSET_BASE:
        state->block = operand;
        state->offset = 0;
        state->is_open = false;
        return true;
    case CHANGE_CODE_OFFSET:
        begin_range(state, operand);
        return true;
    case CHANGE_CODE_LENGTH:
        if (!state->is_open)
            begin_range(state, 0);
        state->offset += operand;
        end_range(state, state->offset);
        return true;
    case CHANGE_FILE:
        state->file = operand;
        return true;
    case CHANGE_LINE_OFFSET:
        state->line += as_signed(operand);
        return true;
    case CHANGE_CODE_OFFSET_AND_LINE_OFFSET:
        state->line += as_signed(operand >> 4);
        begin_range(state, operand & 0xF);
        return true;
    case CHANGE_CODE_LENGTH_AND_CODE_OFFSET:
        /* Unlike after CHANGE_CODE_LENGTH, the next distance counts from this range's start. */
        begin_range(state, take_number(in));
        end_range(state, state->offset + operand);
        return true;
    case CHANGE_LINE_END_DELTA:
    case CHANGE_RANGE_KIND:
    case CHANGE_COLUMN_START:
    case CHANGE_COLUMN_END_DELTA:
    case CHANGE_COLUMN_END:
        return true;
    default:
        return false;
    }
}

bool annotations_decode(struct bytes annotations, struct source_line start, UT_array *ranges)
{
    struct state state = {ranges, .block = SITE_BLOCK, .file = start.file, .line = start.line,
                          .knows_line = start.line != 0};
    struct cursor in = cursor_over(annotations);
    while (in.left > 0) {
        uint32_t opcode = take_number(&in);
        if (opcode == PADDING)
            break;
        if (!apply(&state, opcode, &in))
            return false;
    }
    return !in.overrun;
}

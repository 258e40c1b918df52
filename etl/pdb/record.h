/* The two ways in which CodeView frames its data: records, and a module's subsections. */
#pragma once

#include "etl/cursor.h"

enum record_kind {
    /* Symbols. */
    S_THUNK32 = 0x1102,
    S_PUB32 = 0x110E,
    S_LPROC32 = 0x110F,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_INLINESITE = 0x114D,
    S_INLINESITE2 = 0x115D,
    /* Types, in the TPI stream. */
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
    LF_UNION2 = 0x160A,
    LF_INTERFACE2 = 0x160B,
    /* Ids, in the IPI stream. */
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
};

enum subsection_kind {
    DEBUG_S_LINES = 0xF2,
    DEBUG_S_FILECHKSMS = 0xF4,
    DEBUG_S_INLINEELINES = 0xF6,
    DEBUG_S_CROSSSCOPEIMPORTS = 0xF7,
    DEBUG_S_CROSSSCOPEEXPORTS = 0xF8,
};

enum {
    MODULE_SIGNATURE_SIZE = 4, /* before a module's first symbol record */
    SUBSECTION_ALIGNMENT = 4,
};

struct record {
    uint32_t kind;
    struct cursor body; /* starts out overrun if the record is cut short */
};

static inline struct record record_take(struct cursor *in)
{
    uint16_t size = cursor_u16(in);
    struct record record = {.body = cursor_over(cursor_bytes(in, size))};
    record.kind = cursor_u16(&record.body);
    return record;
}

static inline struct record record_take_subsection(struct cursor *in)
{
    struct record subsection = {.kind = cursor_u32(in)};
    uint32_t size = cursor_u32(in);
    subsection.body = cursor_over(cursor_bytes(in, size));
    subsection.body.overrun = in->overrun;
    size_t padding = -size % SUBSECTION_ALIGNMENT;
    cursor_skip(in, MIN(padding, in->left));
    return subsection;
}

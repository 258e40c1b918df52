#include "etl/text/dump_layout.h"

#include "etl/text/numbers.h"

#define ANY_TYPE UINT32_MAX
#define IN(type) (1U << DUMP_##type)
#define WITH_THREAD (IN(SAMPLE) | IN(THREAD) | IN(THREAD_NAME))
#define WITH_CPU (IN(SAMPLE) | IN(SWITCH) | IN(INTERRUPT))

/* The most frequent rows come first, because the search is linear. */
const struct dump_kind dump_kinds[DUMP_KINDS] = {
    {"Stack", DUMP_STACK},
    {"SampledProfile", DUMP_SAMPLE},
    {"CSwitch", DUMP_SWITCH},
    {"Interrupt", DUMP_INTERRUPT, INTERRUPT_ISR},
    {"ReadyThread", DUMP_READY},
    {"DPC", DUMP_INTERRUPT, INTERRUPT_DPC},
    {"DPCTmr", DUMP_INTERRUPT, INTERRUPT_TIMER_DPC},
    {"P-Start", DUMP_PROCESS, STAGE_START},
    {"P-End", DUMP_PROCESS, STAGE_END},
    {"P-DCStart", DUMP_PROCESS, STAGE_START_RUNDOWN},
    {"P-DCEnd", DUMP_PROCESS, STAGE_END_RUNDOWN},
    {"T-Start", DUMP_THREAD, STAGE_START},
    {"T-End", DUMP_THREAD, STAGE_END},
    {"T-DCStart", DUMP_THREAD, STAGE_START_RUNDOWN},
    {"T-DCEnd", DUMP_THREAD, STAGE_END_RUNDOWN},
    {"ThreadName", DUMP_THREAD_NAME, STAGE_START},
    {"I-Start", DUMP_IMAGE, STAGE_START},
    {"I-End", DUMP_IMAGE, STAGE_END},
    {"I-DCStart", DUMP_IMAGE, STAGE_START_RUNDOWN},
    {"I-DCEnd", DUMP_IMAGE, STAGE_END_RUNDOWN},
    {"ProfileFreq-SetInterval", DUMP_INTERVAL, STAGE_START},
    {"ProfileFreq-DCStart", DUMP_INTERVAL, STAGE_START_RUNDOWN},
    {"ProfileFreq-DCEnd", DUMP_INTERVAL, STAGE_END_RUNDOWN},
    {"Mark", DUMP_MARK, STAGE_START},
};

static const struct known_column {
    const char *heading;
    enum role role;
    uint32_t types;
    uint32_t needed_by;
} known_columns[] = {
    {"TimeStamp", ROLE_TIME, ANY_TYPE, ANY_TYPE},
    {"New Process Name ( PID)", ROLE_PROCESS, IN(SWITCH)},
    {"New TID", ROLE_TID, IN(SWITCH), IN(SWITCH)},
    {"Old Process Name ( PID)", ROLE_OTHER_PROCESS, IN(SWITCH)},
    {"Old TID", ROLE_OTHER_TID, IN(SWITCH), IN(SWITCH)},
    {"Rdy Process Name ( PID)", ROLE_PROCESS, IN(READY)},
    {"Rdy TID", ROLE_TID, IN(READY), IN(READY)},
    {"Process Name ( PID)", ROLE_OTHER_PROCESS, IN(READY)},
    {"ThreadID", ROLE_OTHER_TID, IN(READY)},
    {"Process Name ( PID)", ROLE_PROCESS, ANY_TYPE,
     IN(PROCESS) | IN(THREAD) | IN(THREAD_NAME) | IN(IMAGE)},
    {"ThreadID", ROLE_TID, ANY_TYPE, WITH_THREAD | IN(STACK)},
    {"CPU", ROLE_CPU, ANY_TYPE, WITH_CPU},
    {"PrgrmCtr", ROLE_ADDRESS, IN(SAMPLE)},
    {"Address", ROLE_ADDRESS, IN(STACK)},
    {"ServiceAddr", ROLE_ADDRESS, IN(INTERRUPT)},
    {"BaseAddr", ROLE_ADDRESS, IN(IMAGE), IN(IMAGE)},
    {"EndAddr", ROLE_END_ADDRESS, IN(IMAGE), IN(IMAGE)},
    {"Image!Function", ROLE_SYMBOL, ANY_TYPE},
    {"ThreadStartImage!Function", ROLE_SYMBOL, IN(THREAD)},
    {"ThreadStartImage!Function", ROLE_START_SYMBOL, ANY_TYPE},
    {"NPri", ROLE_PRIORITY, IN(SWITCH)},
    {"OPri", ROLE_OTHER_PRIORITY, IN(SWITCH)},
    {"OldState", ROLE_STATE, IN(SWITCH)},
    {"Wait Reason", ROLE_WAIT_REASON, IN(SWITCH)},
    {"InDPC", ROLE_IN_DPC, IN(READY)},
    {"No.", ROLE_NUMBER, IN(STACK)},
    {"ElapsedTime", ROLE_ELAPSED, IN(INTERRUPT), IN(INTERRUPT)},
    {"Vector", ROLE_VECTOR, IN(INTERRUPT)},
    {"ParentPID", ROLE_PARENT, IN(PROCESS)},
    {"Source", ROLE_SOURCE, IN(INTERVAL)},
    {"New Interval", ROLE_NEW_INTERVAL, IN(INTERVAL), IN(INTERVAL)},
    {"Old Interval", ROLE_OLD_INTERVAL, IN(INTERVAL)},
    {"Command Line", ROLE_TEXT, IN(PROCESS)},
    {"FileName", ROLE_TEXT, IN(IMAGE), IN(IMAGE)},
    {"ThreadName", ROLE_TEXT, IN(THREAD_NAME) | IN(THREAD), IN(THREAD_NAME)},
    {"Mark", ROLE_TEXT, IN(MARK), IN(MARK)},
};

const char *dump_usual_columns(const struct dump_kind *kind)
{
    static const char *const usual[] = {
        [DUMP_STACK] = "TimeStamp, ThreadID, No., Address, Image!Function",
        [DUMP_SAMPLE] = "TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, CPU, "
                        "ThreadStartImage!Function, Image!Function, Count, SampledProfile type",
        [DUMP_SWITCH] =
            "TimeStamp, New Process Name ( PID), New TID, NPri, NQnt, TmSinceLast, WaitTime, Old "
            "Process Name ( PID), Old TID, OPri, OQnt, OldState, Wait Reason, Swapable, "
            "InSwitchTime, CPU, IdealProc, OldRemQnt, NewPriDecr, PrevCState",
        [DUMP_READY] = "TimeStamp, Process Name ( PID), ThreadID, Rdy Process Name ( PID), Rdy "
                       "TID, AdjustReason, AdjustIncrement, CPU, InDPC",
        [DUMP_INTERRUPT] = "TimeStamp, ElapsedTime, CPU, ServiceAddr, Image!Function",
        [DUMP_PROCESS] =
            "TimeStamp, Process Name ( PID), ParentPID, SessionID, UniqueKey, DirectoryTableBase, "
            "Flags, UserSid, Command Line, Package Full Name, Package Relative Application Id",
        [DUMP_THREAD] =
            "TimeStamp, Process Name ( PID), ThreadID, StackBase, StackLimit, UsrStkBase, "
            "UsrStkLmt, TebBase, SubProcessTag, BasePri, PagePri, IoPri, Flags, Image!Function",
        [DUMP_THREAD_NAME] = "TimeStamp, Process Name ( PID), ThreadID, ThreadName",
        [DUMP_IMAGE] = "TimeStamp, Process Name ( PID), BaseAddr, EndAddr, Checksum, "
                       "TimeDateStamp, DefaultBase, FileName",
        [DUMP_INTERVAL] =
            "TimeStamp, Process Name ( PID), ThreadID, Source, New Interval, Old Interval",
        [DUMP_MARK] = "TimeStamp, Mark",
    };
    if (kind->type == DUMP_INTERRUPT && kind->subtype == INTERRUPT_ISR)
        return "TimeStamp, ElapsedTime, CPU, Vector, MessageIndex, Status, ServiceAddr, "
               "Image!Function";
    return usual[kind->type];
}

const struct dump_kind *dump_find_kind(struct slice name)
{
    for (size_t i = 0; i < DUMP_KINDS && slice_length(name) > 0; i++) {
        if ((*name.start | 0x20) == (*dump_kinds[i].name | 0x20) &&
            slice_is(name, dump_kinds[i].name))
            return &dump_kinds[i];
    }
    return NULL;
}

static bool has_heading(struct slice cell, const char *heading)
{
    return strcmp(heading_of(cell).text, heading_of(slice_of(heading)).text) == 0;
}

bool dump_is_header(const struct fields *fields)
{
    for (size_t i = 1; i < fields->count; i++) {
        if (has_heading(fields->cells[i], "TimeStamp") ||
            has_heading(fields->cells[i], "ThreadID") || has_heading(fields->cells[i], "CPU"))
            return true;
    }
    return false;
}

void dump_layout_read(struct dump_layout *layout, enum row_type type, const struct fields *header)
{
    *layout = (struct dump_layout){header->count};
    memset(layout->roles, ROLES, sizeof layout->roles);
    for (size_t column = 1; column < header->count; column++) {
        const struct known_column *known = known_columns;
        while (known < known_columns + COUNT_OF(known_columns) &&
               !(known->types >> type & 1 && has_heading(header->cells[column], known->heading)))
            known++;
        if (known < known_columns + COUNT_OF(known_columns) && !layout->columns[known->role]) {
            layout->columns[known->role] = (uint8_t)column;
            layout->roles[column] = (uint8_t)known->role;
        }
    }
    for (size_t i = 0; i < COUNT_OF(known_columns) && !layout->missing; i++) {
        if (known_columns[i].needed_by >> type & 1 && !layout->columns[known_columns[i].role])
            layout->missing = known_columns[i].heading;
    }
}

void dump_layout_assume(struct dump_layout *layout, const struct dump_kind *kind)
{
    struct fields header;
    char *line = text_format("%s, %s", kind->name, dump_usual_columns(kind));
    fields_split(&header, slice_of(line), COMMA_AND_SPACE);
    dump_layout_read(layout, kind->type, &header);
    free(line);
}

/*
 * How many following cells belong to a name that was split at its commas, up to `spare`. A symbol
 * ends when its brackets balance, and a process at its "(PID)".
 */
static size_t cells_to_join(const struct slice *cells, enum role role, size_t spare)
{
    int depth = 0;
    for (size_t extra = 0; extra <= spare; extra++) {
        struct slice name;
        uint32_t pid;
        for (const char *at = cells[extra].start; at < cells[extra].end; at++)
            depth +=
                (*at == '<' || *at == '(' || *at == '[') - (*at == '>' || *at == ')' || *at == ']');
        bool is_symbol = role == ROLE_SYMBOL || role == ROLE_START_SYMBOL;
        if (is_symbol ? depth <= 0 : parse_process(cells[extra], &name, &pid))
            return extra;
    }
    return 0;
}

void dump_layout_align(const struct dump_layout *layout, struct fields *fields)
{
    /* Cells at the end can be empty, and so may not have been counted. */
    for (size_t column = 1;
         column < fields->count && fields->all > layout->width && column < layout->width;
         column++) {
        enum role role = layout->roles[column];
        size_t following = fields->count - column - 1;
        if (role == ROLE_TEXT && fields->count > layout->width)
            fields_join(fields, column, fields->count - layout->width);
        else if (role == ROLE_PROCESS || role == ROLE_OTHER_PROCESS || role == ROLE_SYMBOL ||
                 role == ROLE_START_SYMBOL)
            fields_join(fields, column,
                        cells_to_join(&fields->cells[column], role,
                                      MIN(following, fields->all - layout->width)));
    }
}

#include "cli/timing/cells.h"

#include "etl/text/state_names.h"

size_t worst_limit(const struct arguments *arguments, size_t by_default)
{
    int64_t top = option_integer(arguments, OPTION_TOP, (int64_t)by_default);
    return top > 0 ? (size_t)MIN(top, MOST_WORST) : MOST_WORST;
}

struct cell cell_tid(const struct thread *thread)
{
    return thread ? cell_integer(id_number(thread->life.id)) : UNKNOWN;
}

struct cell cell_pid(const struct thread *thread)
{
    return thread ? cell_integer(id_number(thread->process->life.id)) : UNKNOWN;
}

struct shown show_wait_reason(uint8_t reason)
{
    const char *name = wait_reason_name(reason);
    return name ? show_format("%s", name) : show_format("reason %d", reason);
}

struct cell cell_wait_reason(uint8_t reason)
{
    return reason == WAIT_REASON_UNKNOWN ? UNKNOWN : cell_text(show_wait_reason(reason).text);
}

void document_framework(struct document *document, const char *driver)
{
    if (!driver || !module_is_framework(driver) ||
        diagnostics_have(&document->diagnostics, DIAGNOSTIC_FRAMEWORK_DRIVER))
        return;
    diagnostics_add(&document->diagnostics, DIAGNOSTIC_FRAMEWORK_DRIVER,
                    "no record names the drivers behind " FRAMEWORK_MODULE "; from Windows 8 on, "
                    "add WDF_DPC+WDF_INTERRUPT to xperf's flags, and read the ETL file itself");
    document_say(document, FRAMEWORK_MODULE " stands for other drivers: it is the framework that "
                                            "runs their DPCs and ISRs.");
}

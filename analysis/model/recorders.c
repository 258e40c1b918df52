#include "analysis/model/recorders.h"

#include <strings.h>

bool process_is_recorder(const struct process *process)
{
    static const char *const names[] = {
        "logman.exe",   "PerfView.exe", "PerfView64.exe",    "StandardCollector.Service.exe",
        "tracelog.exe", "UIforETW.exe", "VSDiagnostics.exe", "wpr.exe",
        "WPRUI.exe",    "xbootmgr.exe", "xperf.exe",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(process->name, names[i]) == 0)
            return true;
    }
    return false;
}

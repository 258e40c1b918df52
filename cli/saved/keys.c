#include "cli/saved/keys.h"

const char *const term_keys[] = {
    [TERM_EDGES] = "gap.terms_ms.edges",         [TERM_LOST] = "gap.terms_ms.lost",
    [TERM_OWNERSHIP] = "gap.terms_ms.ownership", [TERM_SILENT] = "gap.terms_ms.silent",
    [TERM_DPC_ISR] = "gap.terms_ms.dpc_isr",     [TERM_PLACEMENT] = "gap.terms_ms.placement",
};

const char *const term_names[] = {
    [TERM_EDGES] = "edges",   [TERM_LOST] = "lost",       [TERM_OWNERSHIP] = "ownership",
    [TERM_SILENT] = "silent", [TERM_DPC_ISR] = "dpc_isr", [TERM_PLACEMENT] = "placement",
};

const char *const trust_names[] = {
    [TRUST_CPU_USAGE] = "cpu_usage", [TRUST_WEIGHT] = "weight", [TRUST_NEITHER] = "neither"};

const char *const complete_keys[][2] = {
    [MEASURE_CPU_USAGE] = {"complete_cpu_usage.from_ms", "complete_cpu_usage.to_ms"},
    [MEASURE_WEIGHT] = {"complete_weight.from_ms", "complete_weight.to_ms"},
};

const char *const band_keys[] = {"bands.percent_0_20", "bands.percent_20_40", "bands.percent_40_60",
                                 "bands.percent_60_80", "bands.percent_80_up"};

const char *const hotspot_keys[] = {
    [HOTSPOT_MODULE] = "modules", [HOTSPOT_FUNCTION] = "functions", [HOTSPOT_LINE] = "lines"};

const char *const verdict_names[] = {
    [VERDICT_CHANCE] = "chance",
    [VERDICT_PHASE_LOCK] = "phase_lock",
    [VERDICT_UNEXPLAINED] = "unexplained",
};

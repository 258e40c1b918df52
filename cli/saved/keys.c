#include "cli/saved/keys.h"

const char *const term_keys[] = {
    [TERM_EDGES] = "gap.terms_ms.edges",         [TERM_LOST] = "gap.terms_ms.lost",
    [TERM_OWNERSHIP] = "gap.terms_ms.ownership", [TERM_SILENT] = "gap.terms_ms.silent",
    [TERM_DPC_ISR] = "gap.terms_ms.dpc_isr",     [TERM_PLACEMENT] = "gap.terms_ms.placement",
};

const char *const band_keys[] = {"bands.percent_0_20", "bands.percent_20_40", "bands.percent_40_60",
                                 "bands.percent_60_80", "bands.percent_80_up"};

const char *const hotspot_keys[] = {[HOTSPOT_MODULE] = "modules", [HOTSPOT_FUNCTION] = "functions"};

const char *const verdict_names[] = {
    [VERDICT_CHANCE] = "chance",
    [VERDICT_PHASE_LOCK] = "phase_lock",
    [VERDICT_UNEXPLAINED] = "unexplained",
};

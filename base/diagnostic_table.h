/*
 * Every kind of diagnostic, with the fields of its struct diagnostic_spec. One that has only a code
 * and a text is a note that affects no gate. The includer defines DIAGNOSTIC().
 */

/* Reading a file. */
DIAGNOSTIC(DIAGNOSTIC_LOST_EVENTS, "lost_events", "Windows lost events or buffers", LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_MISSING_BUFFERS, "missing_buffers", "The file lacks buffers", LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_TRUNCATED, "truncated", "The file is cut short", LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_DAMAGED, "damaged", "Part of the file cannot be read", LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_DAMAGED_DETAILS, "damaged_details",
           "Records that neither measure needs are damaged", SEVERITY_FAULT)
DIAGNOSTIC(DIAGNOSTIC_DAMAGED_ARCHIVE, "damaged_archive", "The trace unpacks only in part",
           LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_DAMAGED_SIBLING, "damaged_archive", "Another file in the archive is damaged")
DIAGNOSTIC(DIAGNOSTIC_OTHER_TRACES, "other_traces", "The archive holds other traces too")
DIAGNOSTIC(DIAGNOSTIC_JOINED_FILES, "joined_files", "Several files are read as one recording")
DIAGNOSTIC(DIAGNOSTIC_SIBLING_FILE, "sibling_file", "A file beside it may be of the same recording")
DIAGNOSTIC(DIAGNOSTIC_UNUSED_SYMBOLS, "unused_symbols", "The archive's symbols.bin is not used")
DIAGNOSTIC(DIAGNOSTIC_OTHER_FILES, "other_files", "Part of a folder, glob or list was skipped")
DIAGNOSTIC(DIAGNOSTIC_MISSING_RESULTS, "missing_results", "A batch's folder lacks some summaries",
           SEVERITY_FAULT, GATE_BLOCKED, GATE_BLOCKED)
DIAGNOSTIC(DIAGNOSTIC_NOT_CLOSED, "not_closed", "The recording was never stopped")
DIAGNOSTIC(DIAGNOSTIC_WRAPPED, "wrapped", "A circular file has lost its start")
DIAGNOSTIC(DIAGNOSTIC_LATER_FILE, "later_file", "The file is a later one of a series")
DIAGNOSTIC(DIAGNOSTIC_LATE_EVENTS, "late_events", "Events go on past the stated duration")

/* Text exports. */
DIAGNOSTIC(DIAGNOSTIC_UNREADABLE_ROWS, "unreadable_rows", "Some rows cannot be read", LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_CUT_DUMP, "short_dump", "The dump ends early, inside a row", SEVERITY_FAULT,
           GATE_BLOCKED, GATE_BLOCKED)
DIAGNOSTIC(DIAGNOSTIC_SHORT_DUMP, "short_dump", "The dump ends early, after a whole row",
           SEVERITY_NOTE, GATE_BLOCKED, GATE_BLOCKED)
DIAGNOSTIC(DIAGNOSTIC_NO_HEADER, "no_header", "The dump's columns are assumed")
DIAGNOSTIC(DIAGNOSTIC_INVALID_TEXT, "invalid_text", "Some bytes are not in the file's encoding")
DIAGNOSTIC(DIAGNOSTIC_INFERRED_CPUS, "inferred_cpus", "The CPU count is inferred")
DIAGNOSTIC(DIAGNOSTIC_INFERRED_DURATION, "inferred_duration", "The duration is inferred")
DIAGNOSTIC(DIAGNOSTIC_INFERRED_INTERVAL, "inferred_interval", "The sampling interval is inferred")
DIAGNOSTIC(DIAGNOSTIC_PARTIAL_TABLE, "partial_table", "A table leaves out rows")
DIAGNOSTIC(DIAGNOSTIC_WEIGHT_FROM_COUNT, "weight_from_count", "A table has Count but no Weight")
DIAGNOSTIC(DIAGNOSTIC_UNMATCHED_ROWS, "unmatched_rows", "Some processes are in one table only")
DIAGNOSTIC(DIAGNOSTIC_NO_RANGE, "no_range", "The tables do not say how much time they cover")

/* What the events show. */
DIAGNOSTIC(DIAGNOSTIC_NO_CPU_EVENTS, "no_cpu_events", "There are no samples and no switches",
           LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_NO_SWITCHES, "no_switches", "There are no switches, so no CPU Usage")
DIAGNOSTIC(DIAGNOSTIC_NO_SAMPLES, "no_samples", "There are no samples, so no Weight")
DIAGNOSTIC(DIAGNOSTIC_NO_DPC_ISR, "no_dpc_isr", "There is no DPC or ISR time to exclude")
DIAGNOSTIC(DIAGNOSTIC_NO_INTERRUPTS, "no_interrupts", "There are no DPC or ISR records")
DIAGNOSTIC(DIAGNOSTIC_NO_READY_THREAD, "no_ready_thread", "There are no ReadyThread records")
DIAGNOSTIC(DIAGNOSTIC_FRAMEWORK_DRIVER, "framework_driver", "Wdf01000.sys stands for other drivers")
DIAGNOSTIC(DIAGNOSTIC_SWITCH_BREAKS, "switch_breaks", "Some switches are missing", LOSS_OF_SWITCHES)
DIAGNOSTIC(DIAGNOSTIC_COMPACT_SWITCHES_LOST, "compact_switches_lost",
           "Compact switches may be missing", LOSS_OF_SWITCHES)
DIAGNOSTIC(DIAGNOSTIC_CONTRADICTION, "contradiction", "Samples and switches name different threads",
           LOSS_OF_BOTH)
DIAGNOSTIC(DIAGNOSTIC_PARTIAL_SWITCHES, "partial_switches", "The switches miss much of the range",
           .on_cpu_usage = GATE_PARTIAL)
DIAGNOSTIC(DIAGNOSTIC_PARTIAL_SAMPLES, "partial_samples", "The samples miss much of the range",
           .on_weight = GATE_PARTIAL)
DIAGNOSTIC(DIAGNOSTIC_SLOW_SAMPLER, "slow_sampler", "The sampler fired far below its rate",
           SEVERITY_FAULT, GATE_UNAFFECTED, GATE_BLOCKED)
DIAGNOSTIC(DIAGNOSTIC_COUNTER_SAMPLES, "counter_samples",
           "Samples from a hardware counter are left out")
DIAGNOSTIC(DIAGNOSTIC_UNOWNED_THREADS, "unowned_threads", "Some threads have no known process")
DIAGNOSTIC(DIAGNOSTIC_INFERRED_OWNERS, "inferred_owners",
           "Some threads have their process from stack records")
DIAGNOSTIC(DIAGNOSTIC_EDGES, "edges", "The two measures cover different spans")
DIAGNOSTIC(DIAGNOSTIC_FILTERED_SAMPLES, "filtered_samples",
           "Only some processes' samples were kept")
DIAGNOSTIC(DIAGNOSTIC_SAMPLER_PAUSED, "sampler_paused", "No CPU was sampled for a while")
DIAGNOSTIC(DIAGNOSTIC_INTERVAL_CHANGED, "interval_changed", "The sampling interval changes")
DIAGNOSTIC(DIAGNOSTIC_OVERLONG_DPC, "overlong_dpc", "A DPC or ISR holds too many others to count")
DIAGNOSTIC(DIAGNOSTIC_UNCERTAIN_STATES, "uncertain_states", "Compact switches blur thread states")
DIAGNOSTIC(DIAGNOSTIC_WAITS_LEFT_OUT, "waits_left_out", "Waits that overlap a break are left out")
DIAGNOSTIC(DIAGNOSTIC_DEEP_STACKS, "deep_stacks", "Some stacks are cut at the limit of depth")

/* Selections and ranges. */
DIAGNOSTIC(DIAGNOSTIC_NO_MATCH, "no_match", "Part of the selection matches nothing")
DIAGNOSTIC(DIAGNOSTIC_SHARED_HOST, "shared_host", "A service is only some of its process's threads")
DIAGNOSTIC(DIAGNOSTIC_REPEATED_MARK, "repeated_mark", "Several marks or events have the given name")
DIAGNOSTIC(DIAGNOSTIC_UNREADABLE_MANIFESTS, "unreadable_manifests",
           "An EventSource's manifest cannot be read")
DIAGNOSTIC(DIAGNOSTIC_UNPAIRED_EVENTS, "unpaired_events",
           "A phase has a Start or a Stop without the other")
DIAGNOSTIC(DIAGNOSTIC_PHASE_CLIPPED, "phase_clipped", "Part of a phase lies outside the recording")
DIAGNOSTIC(DIAGNOSTIC_SPANS_LOST, "spans_lost", "A phase's events may be among those lost",
           SEVERITY_FAULT, GATE_BLOCKED, GATE_BLOCKED)
DIAGNOSTIC(DIAGNOSTIC_TOO_MANY_SPANS, "too_many_spans",
           "There are too many Starts and Stops to pair")
DIAGNOSTIC(DIAGNOSTIC_RANGE_CLIPPED, "range_clipped", "The range goes on past the trace's end")

/* Symbols. */
DIAGNOSTIC(DIAGNOSTIC_SYMBOL_PATH, "symbol_path", "Part of the symbol path cannot be used")
DIAGNOSTIC(DIAGNOSTIC_SYMBOL_CACHE, "symbol_cache", "A PDB cannot be kept in the cache")
DIAGNOSTIC(DIAGNOSTIC_SYMBOL_SERVER, "symbol_server", "A symbol server failed")
DIAGNOSTIC(DIAGNOSTIC_UNMERGED, "unmerged", "The trace was not merged, so no PDB can match")
DIAGNOSTIC(DIAGNOSTIC_PDB_NAME, "pdb_name", "The trace gives a PDB a name that cannot be looked up")
DIAGNOSTIC(DIAGNOSTIC_PDB_MISMATCH, "pdb_mismatch", "A PDB is of another build")
DIAGNOSTIC(DIAGNOSTIC_PDB_UNUSABLE, "pdb_unusable", "A PDB cannot be read")
DIAGNOSTIC(DIAGNOSTIC_UNEVEN_SYMBOLS, "uneven_symbols", "Only some runs have a module's symbols")
DIAGNOSTIC(DIAGNOSTIC_PDB_LINES, "pdb_lines", "A PDB's lines and inlined functions cannot be read")
DIAGNOSTIC(DIAGNOSTIC_SOURCE_DIFFERS, "source_differs",
           "A source file is not the one that was compiled")

/* Exports. */
DIAGNOSTIC(DIAGNOSTIC_SAMPLING_INTERRUPT, "sampling_interrupt",
           "The tracer's own interrupt is left out")
DIAGNOSTIC(DIAGNOSTIC_LARGE_EXPORT, "large_export", "The export may be too large for a browser")
DIAGNOSTIC(DIAGNOSTIC_WITHHELD_FIELDS, "withheld_fields",
           "Events' fields that may be private are left out")
DIAGNOSTIC(DIAGNOSTIC_MARKS_LEFT_OUT, "marks_left_out", "Marks past the limit are left out")

/* Comparing runs. */
DIAGNOSTIC(DIAGNOSTIC_NOT_IN_CSV, "not_in_csv", "CSV has no place for part of the result")
DIAGNOSTIC(DIAGNOSTIC_REPLACED_TAG, "replaced_tag", "A saved tag gets another value")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_HOSTS, "different_hosts", "The runs are from different hosts")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_CPUS, "different_cpus", "The runs differ in CPU count")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_HARDWARE, "different_hardware", "The runs are from unlike hardware")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_BUILDS, "different_builds", "The runs differ in Windows build")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_INTERVALS, "different_intervals", "The runs differ in interval")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_LENGTHS, "different_lengths", "The runs differ in length")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_SPANS, "different_spans", "The runs differ in a phase's spans")
DIAGNOSTIC(DIAGNOSTIC_DIFFERENT_COVERAGE, "different_coverage",
           "The runs hold different sets of processes")
DIAGNOSTIC(DIAGNOSTIC_REPEATED_RUNS, "repeated_runs", "Two runs seem to be one trace")
DIAGNOSTIC(DIAGNOSTIC_EQUAL_STARTS, "equal_starts", "Runs of a history start at the same time")
DIAGNOSTIC(DIAGNOSTIC_NOT_REREAD, "not_reread", "A run cannot be read again to see what moved")
DIAGNOSTIC(DIAGNOSTIC_JUDGED_ON_WEIGHT, "judged_on_weight", "Some run has no switches")

cli_sources += files(
  'folded.c',
  'perfetto/ftrace.c',
  'perfetto/perfetto.c',
  'pprof.c',
  'wait_notes.c',
  'xperf.c',
)

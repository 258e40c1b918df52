cli_sources += files(
  'folded.c',
  'perfetto/ftrace.c',
  'perfetto/perfetto.c',
  'pprof.c',
  'sqlite/database.c',
  'sqlite/events.c',
  'sqlite/frames.c',
  'sqlite/samples.c',
  'sqlite/schedule.c',
  'sqlite/schema.c',
  'sqlite/sqlite.c',
  'sqlite/temporary_files.c',
  'sqlite/threads.c',
  'xperf.c',
)
cli_needs += sqlite

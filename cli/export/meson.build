cli_sources += files('folded.c', 'perfetto.c', 'pprof.c', 'xperf.c')

analysis_sources += files('busy_threads.c', 'findings.c')

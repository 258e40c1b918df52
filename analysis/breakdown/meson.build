analysis_sources += files('breakdown.c', 'code_splits.c', 'split.c')

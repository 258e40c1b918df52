analysis_sources += files(
  'budget.c',
  'comparison.c',
  'conclusion.c',
  'coverage.c',
  'judgement.c',
  'run_record.c',
  'statistics.c',
)

analysis_sources += files(
  'budget.c',
  'comparison.c',
  'conclusion.c',
  'coverage.c',
  'groups.c',
  'judgement.c',
  'likeness.c',
  'lives.c',
  'obstacles.c',
  'run_record.c',
  'second_look.c',
  'statistics.c',
)

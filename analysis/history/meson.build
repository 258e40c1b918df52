analysis_sources += files(
  'alarm.c',
  'level_fit.c',
  'odd_runs.c',
  'segmentation.c',
  'trend.c',
)

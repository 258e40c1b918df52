analysis_sources += files(
  'alarm.c',
  'causes.c',
  'history.c',
  'hosts.c',
  'level_fit.c',
  'odd_runs.c',
  'run_rows.c',
  'segmentation.c',
  'series.c',
  'trend.c',
)

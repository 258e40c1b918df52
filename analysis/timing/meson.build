analysis_sources += files(
  'distribution.c',
  'drivers.c',
  'latency.c',
  'timeline.c',
)

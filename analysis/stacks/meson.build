analysis_sources += files(
  'code_map.c',
  'functions.c',
  'hotspots.c',
  'joiner.c',
  'keys.c',
  'lookup.c',
  'parts.c',
  'profile.c',
  'tree.c',
)

analysis_sources = files('recording.c')

subdir('breakdown')
subdir('compare')
subdir('findings')
subdir('history')
subdir('model')
subdir('stacks')
subdir('timing')
subdir('usage')

analysis = declare_dependency(
  link_with: static_library('analysis', analysis_sources, dependencies: etl),
  dependencies: etl,
)

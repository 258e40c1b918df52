analysis_sources = files(
  'account.c',
  'accountant.c',
  'bands.c',
  'figures.c',
  'health.c',
  'hotspot.c',
  'images.c',
  'interrupts.c',
  'joined.c',
  'measures.c',
  'pauses.c',
  'phase.c',
  'programs.c',
  'roster.c',
  'selection.c',
  'strays.c',
  'summary.c',
  'verdict.c',
)

subdir('compare')
subdir('stacks')
subdir('timing')

analysis = declare_dependency(
  link_with: static_library('analysis', analysis_sources, dependencies: etl),
  dependencies: etl,
)

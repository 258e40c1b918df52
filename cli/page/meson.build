cli_sources += files('chart_data.c', 'flame_graph.c', 'links.c')

# They share one scope in the page, and each comes after those that it imports.
scripts = files(
  'dom.js',
  'numbers.js',
  'drawing.js',
  'tooltip.js',
  'colours.js',
  'view.js',
  'search.js',
  'tables.js',
  'bars.js',
  'history.js',
  'ledger.js',
  'runs.js',
  'flame.js',
  'figures.js',
  'selection.js',
  'selection_controls.js',
  'selection_tables.js',
  'timeline_rows.js',
  'timeline.js',
  'main.js',
)
embed = find_program('../../scripts/embed')
foreach part, inputs : {'html': 'page.html', 'css': 'page.css', 'js': scripts}
  cli_sources += custom_target(
    input: inputs,
    output: 'page_@0@.c'.format(part),
    command: [embed, 'page_' + part, '@INPUT@'],
    capture: true,
  )
endforeach

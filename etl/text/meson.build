etl_sources += files(
  'cadence.c',
  'collector.c',
  'decoding.c',
  'dump.c',
  'dump_layout.c',
  'dump_rows.c',
  'fields.c',
  'lines.c',
  'numbers.c',
  'rejections.c',
  'slice.c',
  'table_header.c',
  'table_levels.c',
  'totals.c',
  'tracerpt.c',
  'tracerpt_event.c',
)
etl_needs += [libxml2]

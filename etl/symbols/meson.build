etl_sources += files(
  'archive_store.c',
  'download.c',
  'file_pointer.c',
  'local_store.c',
  'lookups.c',
  'pdb_file.c',
  'query.c',
  'search.c',
  'server.c',
  'source_file.c',
  'symbol_path.c',
)
etl_needs += [libcurl, libmd]
if libcurl.found()
  etl_needs += declare_dependency(compile_args: '-DHAVE_LIBCURL')
endif

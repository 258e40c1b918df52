etl_sources += files('download.c', 'search.c', 'symbol_path.c')
etl_needs += libcurl
if libcurl.found()
  etl_needs += declare_dependency(compile_args: '-DHAVE_LIBCURL')
endif

etl_sources += files('archive.c', 'container.c', 'gzip.c', 'source.c', 'spool.c')
etl_needs += [libarchive, zlib]

etl_sources += files('codeview.c', 'dbi.c', 'layout.c', 'mangled.c', 'msf.c', 'pdb.c')

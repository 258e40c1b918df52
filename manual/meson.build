if not meson.can_run_host_binaries()
  subdir_done()
endif

generate_sources = files('generate.c')
foreach shell : ['bash', 'zsh', 'ps1']
  generate_sources += custom_target(
    input: 'completions.' + shell,
    output: 'completions_@0@.c'.format(shell),
    command: [embed, 'completions_' + shell, '@INPUT@'],
    capture: true,
  )
endforeach
generate = executable('generate', generate_sources, dependencies: cli)
datadir = get_option('datadir')
manuals = []
foreach kind, place : {
  'man': ['etlcmp.1', get_option('mandir') / 'man1'],
  'bash': ['etlcmp', datadir / 'bash-completion/completions'],
  'zsh': ['_etlcmp', datadir / 'zsh/site-functions'],
  'powershell': ['etlcmp.ps1', datadir / 'etlcmp'],
}
  manuals += custom_target(
    kind,
    output: place[0],
    command: [generate, kind],
    capture: true,
    install: true,
    install_dir: place[1],
  )
endforeach

install_subdir('../docs', install_dir: datadir / 'doc/etlcmp')
install_data('../README.md', install_dir: datadir / 'doc/etlcmp')

support_sources = files(
  'support/edit.c',
  'support/etl_edit.c',
  'support/files.c',
  'support/json.c',
  'support/pack.c',
  'support/pdb_writer.c',
  'support/pdbs.c',
  'support/phrase.c',
  'support/run.c',
  'support/runs.c',
  'support/schedules.c',
  'support/server.c',
  'support/sql.c',
  'support/stores.c',
  'support/traces.c',
)
support_needs = [analysis, cmocka, json_c, libarchive, simulator, sqlite]
support = declare_dependency(
  link_with: static_library('support', support_sources, dependencies: support_needs),
  dependencies: support_needs,
)

# Homebrew has no libfwnt, so on macOS the tests that need these may be left out.
needs_oracles = host_machine.system() != 'darwin'
codec_oracles = [
  dependency('libfwnt', include_type: 'system', required: needs_oracles),
  cc.find_library('wim', required: needs_oracles),
]

# Each is a file of that name, with what it needs besides `support`.
test_programs = {
  'agreement': [],
  'archives': [],
  'base': [],
  'batch': [],
  'batch_symbols': [],
  'breaks': [],
  'calibration': [],
  'call_trees': [],
  'captures': [],
  'cases': [],
  'causes': [],
  'codecs': codec_oracles,
  'command_line': [],
  'compound_files': codec_oracles,
  'critical_path': [],
  'damage': [],
  'dumps': [],
  'encodings': [],
  'exclusion': [],
  'exports': [],
  'field_values': [],
  'findings': [],
  'gate': [],
  'gate_faults': [],
  'gate_statistics': [],
  'glitches': [],
  'identities': [],
  'joined_files': [],
  'limits': [],
  'manual': [cli],
  'messages': [],
  'model': [],
  'mutations': [cli],
  'named_events': [],
  'options': [],
  'outliers': [],
  'output': [],
  'page': [],
  'passes': [],
  'path_truth': [],
  'pdb_lines': [],
  'pdb_records': [],
  'phases': [],
  'programs': [],
  'releases': [],
  'roles': [],
  'sampler': [],
  'saved_summaries': [],
  'schedule': [],
  'second_look': [],
  'source_lines': [],
  'sql': [],
  'stacks': [],
  'symbol_stores': [],
  'symbols': [],
  'tables': [],
  'tags': [],
  'timing': [],
  'traceevent': [],
  'trend': [],
  'trend_statistics': [],
}

if host_machine.system() == 'linux'
  shared_module('failing_malloc', 'support/failing_malloc.c', name_prefix: '')
endif

test_environment = {
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'ETLCMP_BUILD': meson.project_build_root(),
  'ETLCMP_SOURCE': meson.project_source_root(),
}
foreach name, needs : test_programs
  if name in ['codecs', 'compound_files'] and not (needs[0].found() and needs[1].found())
    continue
  endif
  test(
    name,
    executable('test_' + name, name + '.c', dependencies: [support, needs]),
    depends: [etlcmp, etlsim],
    env: test_environment,
    # Not protocol 'tap': cmocka 1.1.5 says "not ok" of a skipped case, which meson would fail.
    timeout: 600,
  )
endforeach

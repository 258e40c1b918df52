project(
  'etlcmp',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-DETLCMP_VERSION="@0@"'.format(meson.project_version()),
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    # Fused multiply-adds would make the last digits depend on the platform.
    '-ffp-contract=off',
    '-fno-math-errno',
    # Joining neighbouring fields into one wide load stalls the CPU if they have just been stored.
    '-fno-tree-slp-vectorize',
    # gcc otherwise clears small structs with `rep stos`, which is slow to start.
    '-mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign',
    '-mmemcpy-strategy=vector_loop:256:noalign,libcall:-1:noalign',
    # Skylake and its kin do not cache jumps that cross such a boundary.
    '-Wa,-mbranches-within-32B-boundaries',
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wwrite-strings',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)
if host_machine.system() == 'windows'
  # MinGW's isnan() has a branch for floats, which warns though it is not taken.
  add_project_arguments('-Wno-float-conversion', language: 'c')
endif

root = include_directories('.')
libm = cc.find_library('m', required: false)
json_c = dependency('json-c', include_type: 'system')
libarchive = dependency('libarchive', include_type: 'system')
libcurl = dependency('libcurl', required: get_option('symbol_servers'), include_type: 'system')
libmd = dependency('libmd', include_type: 'system')
libxml2 = dependency('libxml-2.0', include_type: 'system')
sqlite = dependency('sqlite3', version: '>= 3.15', include_type: 'system')
utf8proc = dependency('libutf8proc', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
cc.has_header('utarray.h', required: true)

subdir('base')
subdir('etl')
subdir('analysis')
subdir('cli')

etlcmp = executable(
  'etlcmp',
  'cli/main.c',
  dependencies: cli,
  install: true,
)

custom_target(
  output: 'layers-checked',
  command: find_program('scripts/check-layers'),
  capture: true,
  build_always_stale: true,
  build_by_default: true,
)

subdir('manual')
subdir('testdata')
subdir('bench')
subdir('fuzz')
subdir('share')

cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if cmocka.found()
  subdir('tests')
endif

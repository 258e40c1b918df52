name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        compiler: [gcc, clang]
    env:
      CC: ${{ matrix.compiler }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: brew install meson pkgconf json-c libarchive libmd sqlite utf8proc uthash cmocka gnu-sed llvm lld
      - name: Build and test
        run: |
          brew=$(brew --prefix)
          export PKG_CONFIG_PATH=$brew/opt/libarchive/lib/pkgconfig:$brew/opt/sqlite/lib/pkgconfig CPATH=$brew/include
          PATH=$brew/opt/gnu-sed/libexec/gnubin:$brew/opt/llvm/bin:$PATH scripts/test

  # The test programs need POSIX, so the full tests drive etlcmp.exe from Debian, under Wine.
  windows-build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: scripts/cross-windows
      - name: Save the native build's answer
        run: |
          mkdir kit
          cp build-windows/etlcmp.exe build-test/testdata/demo.etl share/etlcmp.wprp kit
          cd kit
          ../build-test/etlcmp demo.etl --format json -o expected.json
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: kit

  windows:
    needs: windows-build
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - name: Give the same JSON as on Linux
        run: ./etlcmp.exe demo.etl --format json | cmp - expected.json
      - name: Record with the profile, and read the trace
        run: |
          wpr -start etlcmp.wprp -filemode
          ./etlcmp.exe stacks demo.etl
          wpr -stop trace.etl
          ./etlcmp.exe trace.etl

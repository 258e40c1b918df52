# Captures on Windows, and judges on Linux. Put your own build and workload in the capture job.
name: CPU gate
on: pull_request

jobs:
  capture:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
        with: {path: new}
      - uses: actions/checkout@v4
        with: {path: base, ref: "${{ github.base_ref }}"}
      - name: Build both sides
        run: foreach ($side in 'base', 'new') { & "./$side/build.ps1" }
      - name: Record them in turn, on one host
        run: |
          foreach ($run in 1..10) {
            foreach ($side in 'base', 'new') {
              New-Item -ItemType Directory -Force "traces/$side" | Out-Null
              wpr -start CPU -filemode
              & "./$side/workload.ps1"
              wpr -stop "traces/$side/$run.etl"
            }
          }
      - uses: actions/upload-artifact@v4
        with: {name: traces, path: traces}
      - name: Gather each side's PDB files
        run: |
          foreach ($side in 'base', 'new') {
            New-Item -ItemType Directory -Force "pdbs/$side" | Out-Null
            Get-ChildItem $side -Recurse -Filter *.pdb | Copy-Item -Destination "pdbs/$side"
          }
      - uses: actions/upload-artifact@v4
        with: {name: pdbs, path: pdbs}

  summarise:
    needs: capture
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with: {repository: "${{ vars.ETLCMP_REPOSITORY }}", path: etlcmp}
      - uses: actions/download-artifact@v4
        with: {name: traces, path: traces}
      - uses: actions/download-artifact@v4
        with: {name: pdbs, path: pdbs}
      # To name Windows' functions too, add: --symbols https://msdl.microsoft.com/download/symbols
      - run: |
          for side in base new; do
            etlcmp/scripts/run batch "traces/$side" --shard ${{ matrix.shard }}/4 \
              --by function --symbols "pdbs/$side" --out-dir "summaries/$side"
          done
      - uses: actions/upload-artifact@v4
        with: {name: "summaries-${{ matrix.shard }}", path: summaries}

  judge:
    needs: summarise
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {repository: "${{ vars.ETLCMP_REPOSITORY }}", path: etlcmp}
      - uses: actions/download-artifact@v4
        with: {pattern: summaries-*, merge-multiple: true, path: summaries}
      # Each shard's manifest comes with its summaries, so a lost shard makes the gate unfit.
      - run: |
          etlcmp/scripts/run diff --base summaries/base --new summaries/new \
            --process app.exe --fail-over 5% --format markdown >> "$GITHUB_STEP_SUMMARY"

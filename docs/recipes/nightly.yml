# Records one test each night on any free machine, and keeps the summaries in the branch
# cpu-history. Make that branch first: git switch --orphan cpu-history, an empty commit, and a push.
name: CPU history
on:
  schedule:
    - cron: "17 2 * * *"
permissions:
  contents: write
concurrency: cpu-history

jobs:
  capture:
    runs-on: [self-hosted, windows]
    steps:
      - uses: actions/checkout@v4
      - name: Build, and record the test
        run: |
          ./build.ps1
          New-Item -ItemType Directory -Force night/pdbs | Out-Null
          wpr -start CPU -filemode
          ./workload.ps1
          wpr -stop night/load.etl
          Get-ChildItem build -Recurse -Filter *.pdb | Copy-Item -Destination night/pdbs
      - uses: actions/upload-artifact@v4
        with: {name: night, path: night, retention-days: 14}

  judge:
    needs: capture
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {repository: "${{ vars.ETLCMP_REPOSITORY }}", path: etlcmp}
      - uses: actions/checkout@v4
        with: {ref: cpu-history, path: history}
      - uses: actions/download-artifact@v4
        with: {name: night, path: night}
      # A folder for each night, so that no night replaces another. A trace that cannot be read
      # stops the job here, and so stays out of the history.
      - run: |
          etlcmp/scripts/run batch night/load.etl --by function --symbols night/pdbs \
            --tag "commit=$GITHUB_SHA" --tag test=load \
            --out-dir "history/runs/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
      - name: Keep the summary, whatever the verdict
        working-directory: history
        run: |
          git add runs
          git -c user.name=ci -c user.email=ci@example.com commit -m "Add the run of $GITHUB_SHA"
          git push
      - run: |
          gate=(trend history/runs --process app.exe --group-by test --fail-over 5%)
          etlcmp/scripts/run "${gate[@]}" --format html -o history.html || true
          etlcmp/scripts/run "${gate[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: history, path: history.html}

# shellcheck shell=bash
# Checks of another platform's build, through a wrapper: a script that runs it under an emulator.

build_native() {
    build build-test -Dtests=enabled -Dwerror=true -Dbuildtype=debugoptimized
}

# write_wrapper PATH COMMAND...: writes a script that runs the command with its own arguments.
write_wrapper() {
    printf '#!/bin/sh\nexec %s"$@"\n' "$(printf "'%s' " "${@:2}")" >"$1"
    chmod +x "$1"
}

# compare_json WRAPPER: its output and exit code must be the native build's, byte for byte.
compare_json() {
    local trace command words count=0 reports=0 status=0 out
    local traces=("$root/build-test/testdata/demo.etl")
    out=$(dirname "$1")
    if [[ -d $root/../shared/traces ]]; then
        traces+=("$root"/../shared/traces/*)
    else
        echo "There are no real captures in ../shared/traces, so only the demo trace is compared."
    fi
    for trace in "${traces[@]}"; do
        for command in report info 'report --by function' 'report --by thread' stacks timeline latency \
            'critical-path --process game --from 0s' 'export --format perfetto' 'export --format sqlite'; do
            [[ $command == export* ]] || command+=' --format json'
            read -ra words <<<"$command"
            "$root/build-test/etlcmp" "${words[@]}" "$trace" >"$out/native.json" 2>/dev/null &&
                reports=$((reports + 1)) || echo "exit $?" >>"$out/native.json"
            "$1" "${words[@]}" "$trace" >"$out/cross.json" 2>/dev/null || echo "exit $?" >>"$out/cross.json"
            count=$((count + 1))
            diff "$out/native.json" "$out/cross.json" >"$out/json.diff" && continue
            echo "Not the native output: $command $trace"
            head "$out/json.diff"
            status=1
        done
    done
    ((status == 0 && reports > 0)) || return 1
    echo "The same as the native build in $count runs: $reports reports, and the rest refusals."
}

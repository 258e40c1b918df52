# shellcheck shell=bash
# Checks of behaviour that is particular to the Windows build.

check_imports() {
    local imports
    imports=$(x86_64-w64-mingw32-objdump -p "$1" | sed -n 's/.*DLL Name: //p')
    echo "$1 imports: ${imports//$'\n'/ }"
    ! grep -viE '^(advapi32|bcrypt|crypt32|kernel32|msvcrt|shell32|user32|ws2_32)\.dll$' <<<"$imports" ||
        { echo "Those are not part of Windows." && return 1; }
}

# These run in an empty folder, with $program, $native and $demo set.

unicode_paths_and_backslashes() {
    mkdir 'трасса 😀'
    cp "$demo" 'трасса 😀/演示.etl'
    echo old >'трасса 😀/é.csv'
    "$program" 'трасса 😀\演示.etl' --format csv -o 'трасса 😀\é.csv'
    "$native" "$demo" --format csv | cmp - 'трасса 😀/é.csv'
}

unicode_names_in_archives() {
    cp "$demo" 演示.etl
    cmake -E tar cf a.zip --format=zip 演示.etl
    cmake -E tar cf a.7z --format=7zip 演示.etl
    "$program" a.zip --member 演示.etl
    "$program" a.7z --member 演示.etl
}

paths_past_260_characters() {
    local folder
    folder=$(printf '%0100d/' 1 2 3)
    mkdir -p "$folder"
    cp "$demo" "$folder/a.etl"
    "$program" "${folder}a.etl" -o "${folder}a.txt"
    [[ -s $folder/a.txt ]]
    "$program" export "${folder}a.etl" --format sqlite -o "${folder}a.db"
    "$native" export "${folder}a.etl" --format sqlite | cmp - "${folder}a.db"
}

wildcards_in_paths_but_not_in_names() {
    mkdir traces
    cp "$demo" traces/a.etl
    "$program" 'tr*\?.etl' --process '*' --format csv |
        cmp - <("$native" "$demo" --process '*' --format csv)
}

binary_standard_streams() {
    gzip -1 <"$demo" | "$program" export - --format pprof | gunzip |
        cmp - <("$native" export - --format pprof <"$demo" | gunzip)
}

the_output_never_replaces_standard_input() {
    cp "$demo" a.etl
    cp "$program.exe" .
    { wine cmd /c 'etlcmp.exe - -o a.etl < a.etl' 2>&1 || true; } | grep 'would replace an input'
    cmp a.etl "$demo"
}

a_file_over_4_gb() {
    local rounds=$((4500000000 / $(stat -c %s "$demo")))
    "$(dirname "$native")/bench/repeat" "$demo" "$rounds" 0 1 >large.etl
    (($(stat -c %s large.etl) > 1 << 32))
    "$program" large.etl --format json | cmp - <("$native" large.etl --format json)
}

a_console_gets_colour_and_unicode() {
    script -qec "'$program' '$demo'" /dev/null | grep -a $'\e\\[[0-9;]*1m'
    { script -qec "'$program' é演.etl" /dev/null || true; } | grep -a 'é演'
}

# Wine turns SIGINT into Ctrl-C, for a process that has a console.
ctrl_c_leaves_no_file() {
    local format
    "$(dirname "$native")/bench/repeat" "$demo" 40 0 1 | gzip -1 >long.gz
    for format in xperf-csv sqlite; do
        mkdir out
        {
            for _ in {1..600}; do
                compgen -G 'out/.*.tmp' >seen && break
                sleep 0.05
            done
            printf '\3'
        } | { script -qec "'$program' export long.gz --format $format -o out/a" /dev/null || true; }
        [[ -s seen ]]
        rmdir out
        [[ -z $(find "$WINEPREFIX/drive_c/users" -name 'etlcmp-*') ]]
    done
}

check_windows_habits() {
    local program=$1 native=${root:?}/build-test/etlcmp demo=$root/build-test/testdata/demo.etl
    local check folder=$root/build-windows/scratch status=0
    export program native demo
    for check in unicode_paths_and_backslashes unicode_names_in_archives paths_past_260_characters \
        wildcards_in_paths_but_not_in_names binary_standard_streams a_file_over_4_gb \
        the_output_never_replaces_standard_input a_console_gets_colour_and_unicode \
        ctrl_c_leaves_no_file; do
        mkdir -p "$folder"
        # Use a separate shell, because a function that is tested with || ignores `set -e`.
        if (cd "$folder" && quietly bash -euxo pipefail -c "$(declare -f "$check"); $check"); then
            echo "ok: ${check//_/ }"
        else
            echo "FAILED: ${check//_/ }"
            status=1
        fi
        rm -rf "$folder"
    done
    return "$status"
}

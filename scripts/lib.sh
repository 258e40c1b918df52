# shellcheck shell=bash
# Shared by the scripts. Messages go to standard error, to keep etlcmp's own output clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs the missing Debian packages of the named lists in scripts/packages/.
install_packages() {
    local list package missing=() as_root=()
    # Elsewhere the packages have other names, and meson says what it cannot find.
    command -v dpkg-query >/dev/null || return 0
    for list in "$@"; do
        while read -r package _; do
            [[ -z $package || $package == \#* ]] && continue
            [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
                missing+=("$package")
        done <"$root/scripts/packages/$list"
    done
    ((${#missing[@]})) || return 0

    echo "Installing missing packages with apt-get: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq </dev/null >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Installs the browsers, Node, and the packages of tests/node/.
prepare_browser_tools() {
    install_packages pages
    command -v npm >/dev/null || install_packages node
    [[ $root/tests/node/node_modules/.package-lock.json -nt $root/tests/node/package-lock.json ]] ||
        npm ci --prefix "$root/tests/node" --no-audit --no-fund --loglevel=error >&2
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) || { echo "$log" >&2 && return 2; }
}

# build FOLDER [MESON OPTION...]: sets the folder up if it is new, and builds it.
build() {
    if [[ ! -f $root/$1/build.ninja ]]; then
        echo "Building in $1/" >&2
        quietly meson setup "$root/$1" "$root" "${@:2}" || return
    fi
    quietly ninja -C "$root/$1"
}

# Runs the tests of a build folder, and counts their cases.
run_tests() {
    local status=0 log=$root/$1/meson-logs/testlog.txt passed failed skipped
    meson test -C "$root/$1" --no-rebuild --print-errorlogs \
        --timeout-multiplier "${ETLCMP_ROUNDS:-1}" "${@:2}" || status=$?
    passed=$(grep -E '^ok [0-9]' "$log" | grep -cv '# SKIP') || true
    failed=$(grep -E '^not ok [0-9]' "$log" | grep -cv '# SKIP') || true
    skipped=$(grep -cE '^(not )?ok [0-9].*# SKIP' "$log") || true
    ((skipped == 0)) || echo "Some tests need the real captures in ../shared, or a plain Linux build."
    echo "$passed passed, $failed failed, $skipped skipped"
    return "$status"
}

# build_commit COMMIT: builds it as a release under build-commits/, and prints that build's folder.
build_commit() {
    local hash folder
    hash=$(git -C "$root" rev-parse --verify --short "$1^{commit}") || return 2
    folder=$root/build-commits/$hash
    if [[ ! -f $folder/build/build.ninja ]]; then
        echo "Building $hash in build-commits/" >&2
        mkdir -p "$folder"
        git -C "$root" archive "$hash" | tar -x -C "$folder" || return 2
        quietly meson setup "$folder/build" "$folder" -Dtests=disabled -Db_lto=true || return
    fi
    quietly ninja -C "$folder/build" && echo "$folder/build"
}

#!/usr/bin/env bash
# Runs every linter over all the code, tests too, and fails if any of them complains.
# shellcheck disable=SC2317,SC2329 # `step` calls the functions that look unreachable
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

status=0
step() {
    echo "== $1"
    "${@:2}" || status=1
}

# files PATHSPEC...: the project's files that match, one a line.
files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

# each PATHSPEC... -- COMMAND...: runs the command over those files, on all cores.
each() {
    local patterns=()
    while [ "$1" != -- ]; do
        patterns+=("$1")
        shift
    done
    files "${patterns[@]}" | xargs -r -d '\n' -n 1 -P "$(nproc)" "${@:2}"
}

# Versions of clang-format undo each other's work, in `(x) & 1` for one, so only one can judge.
check_layout() {
    if command -v clang-format-14 >/dev/null; then
        each '*.c' '*.h' ':!tests/labs' -- clang-format-14 --dry-run --Werror
    else
        echo "Skipped: the layout is clang-format 14's, which CI checks on Debian 12."
    fi
}

# Debian and Ubuntu do not package actionlint. conda-forge and Homebrew do.
check_workflows() {
    if command -v actionlint >/dev/null; then
        actionlint .github/workflows/*.yml
    else
        echo "Skipped: actionlint is not installed."
    fi
}

tidy() {
    local flags=$1
    shift
    # shellcheck disable=SC2016 # the inner shell expands these
    each "$@" -- sh -c 'clang-tidy --quiet "$@" -- -std=c11 -fno-caret-diagnostics $0' "$flags"
}

# newlib's headers are enough here, so it need not be built.
tidy_with_newlib() (
    headers=$(mktemp -d)
    trap 'rm -rf "$headers"' EXIT
    archives=(/usr/src/newlib/newlib-*.tar.*)
    tar -xf "${NEWLIB_SOURCE:-${archives[0]}}" -C "$headers" --strip-components=4 \
        --wildcards '*/newlib/libc/include/*'
    tidy "$for_pc -std=gnu11 -isystem $headers" "${with_newlib[@]}"
)

on_host=(tests/unit/'*.c' tests/fuzz/'*.c' tests/laws/{generated_pc,on_simulated_pc,selftest}.c
    tools/bench/{host_tsc,linux_lateness}.c
    tools/{pictures/sprite_bmp,emulators/stepper}.c)
programs=(docs/'*.c' examples/'*.c' sdk/'*.c' tests/boot/programs/'*.c')
with_newlib=(sdk/newlib/'*.c' tests/boot/programs/{with_newlib,exit_in_handler}.c)
for_pc="--target=i486-elf -ffreestanding -I. -Iinclude"
step clang-format check_layout
step "clang-tidy: the labs" tidy "$for_pc -std=gnu11" labs/'*.c'
step "clang-tidy: the kernel" tidy "$for_pc" '*.c' ':!labs' ':!tests/labs' \
    "${on_host[@]/#/:!}" "${programs[@]/#/:!}"
step "clang-tidy: programs" tidy "$for_pc -std=gnu11 -isystem include/libc" "${programs[@]}" \
    "${with_newlib[@]/#/:!}"
step "clang-tidy: programs with newlib" tidy_with_newlib
step "clang-tidy: host tests" tidy "-std=gnu11 -Itests/unit/fakes -I. -Iinclude" "${on_host[@]}"
step flake8 sh tools/make/python.sh -m flake8
step mypy sh tools/make/python.sh -m mypy --cache-dir=/dev/null tools labs
step shellcheck each '*.sh' .ci/run -- shellcheck --external-sources
step actionlint check_workflows
exit $status

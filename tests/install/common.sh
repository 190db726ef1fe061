#!/usr/bin/env bash
# What the tests here share. They run in an empty folder outside the checkout.
set -euo pipefail
shopt -s inherit_errexit
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT
cd "$work"
cp -r "$checkout/tests/install/consumer" "$checkout/examples/scene" .
"$checkout/build/scrim" extract -q scene/theatre.usda -o expected

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# Runs each function, and shows what it printed only if it fails.
check() {
    set +e
    for name; do
        (
            set -ex
            trap 'jobs -p | xargs -r kill' EXIT
            "$name"
        ) >"$work/log" 2>&1
        # shellcheck disable=SC2181 # in a condition, `set -e` would not apply inside
        [ $? = 0 ] || fail "$name"$'\n'"$(tail -n 40 "$work/log")"
        echo "ok ${name//_/ }"
    done
    set -e
}

# The given build of consumer/extract.c must write what the checkout's command does.
extracts() {
    rm -f commands.bin data.bin
    "$@" scene/theatre.usda commands.bin data.bin
    cmp commands.bin expected/commands.bin
    cmp data.bin expected/data.bin
}

libraries_of() { readelf -d "$1" | grep -oP '\[\Klib[^.]*\.so' | sort | xargs; }

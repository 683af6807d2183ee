#!/usr/bin/env bash
# usage: skip_statuses.sh PROBE SKIPPED_STATUS
# A skipped case must show in a test program's status, and must never hide a failure.
probe=$1 skipped=$2

ends_with() {
    local expected=$1 status=0
    shift
    "$probe" "$@" >/dev/null || status=$?
    ((status == expected)) || { echo "$* ends with $status, not $expected" >&2; exit 1; }
}

ends_with 0 --status-for-skips --test-case=passes
ends_with "$skipped" --status-for-skips --test-case=passes,skips
ends_with 1 --status-for-skips --test-case=skips,fails
ends_with 0 --test-case=skips

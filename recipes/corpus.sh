#!/usr/bin/env bash
# The corpus behind the bundled models.
#   recipes/corpus.sh SOURCES OUT TEST_SET...
# SOURCES is filled by fetch_sources.py. Each TEST_SET is a source tree or a data file to keep out;
# the running Python's standard library always is.
set -euo pipefail
sources=$1 out=$2
shift 2

options=(--exclude "$(python3 -c "import sysconfig; print(sysconfig.get_path('stdlib'))")")
for test_set in "$@"; do options+=(--exclude "$test_set"); done
for project in "$sources"/valid/*; do options+=(--valid "$project"); done
for project in "$sources"/test/*; do options+=(--test "$project"); done

flowsift corpus "$sources"/train/* -o "$out" --per-project 20000 "${options[@]}"

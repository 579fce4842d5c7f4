#!/usr/bin/env bash
# The bundled misuse model, and the three models that are compared at an equal number of samples.
#   python recipes/fetch_sources.py SOURCES
#   python recipes/fetch_sources.py MORE_SOURCES recipes/misuse-sources.txt
#   recipes/misuse.sh SOURCES MORE_SOURCES WORK_FOLDER TEST_SET...
# The running Python's standard library is always kept out. The bundled model's TEST_SETs were GREAT's dev
# shards, Sivand's VarMisuse samples, semble's 14 projects, CoSQA and the CodeNet pairs.
set -euo pipefail
sources=$1 more=$2 work=$3 here=$(dirname "$0")
shift 3

projects() {
    awk -v part="$1" -v root="$sources" '$1 == part && $2 == "pypi" {print root "/" part "/" $3}' "$here/sources.txt"
    awk -v part="$1" -v root="$more" '$1 == part {print root "/" part "/" $3}' "$here/misuse-sources.txt"
}

options=(--exclude "$(python3 -c "import sysconfig; print(sysconfig.get_path('stdlib'))")")
for test_set in "$@"; do options+=(--exclude "$test_set"); done
for part in valid test; do
    while read -r project; do options+=("--$part" "$project"); done < <(projects $part)
done
mapfile -t training < <(projects train)
flowsift corpus "${training[@]}" -o "$work/corpus" --language python --unfiltered --per-project 14000 "${options[@]}"

# On a processor: keep freed memory, and the kernels compiled for each shape.
export MALLOC_TRIM_THRESHOLD_=2000000000 MALLOC_MMAP_THRESHOLD_=1000000000 ONEDNN_PRIMITIVE_CACHE_CAPACITY=4096

flowsift train misuse "$work/corpus" -o "$work/rnn" --scratch rnn --layers 2 --steps 1200 --validations 1
for kind in transformer graph; do
    flowsift train misuse "$work/corpus" -o "$work/$kind" --scratch $kind --steps 1200 --validations 1
done

flowsift train misuse "$work/corpus" -o "$work/bundled" --model "$work/graph" --steps 2000 --rate 2.5e-3 \
    --seed 1 --validations 1
cp "$work"/bundled/{task.json,flowsift.onnx} "$here/../src/flowsift/bundled/misuse"

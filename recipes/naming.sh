#!/usr/bin/env bash
# The bundled namer, and the code2vec that it is compared with.
#   python recipes/fetch_sources.py SOURCES recipes/naming-sources.txt
#   recipes/naming.sh SOURCES SEARCH_CORPUS WORK_FOLDER TEST_SET...
# SEARCH_CORPUS comes from corpus.sh and supplies the languages other than Java.
set -euo pipefail
sources=$1 search_corpus=$2 work=$3
shift 3

options=()
for test_set in "$@"; do options+=(--exclude "$test_set"); done
for project in "$sources"/valid/*; do options+=(--valid "$project"); done
for project in "$sources"/test/*; do options+=(--test "$project"); done
flowsift corpus "$sources"/train/* -o "$work/java" --language java --unfiltered --per-project 30000 "${options[@]}"

flowsift train name "$work/java" -o "$work/code2vec" --scratch code2vec --batch 384 --epochs 4 --validations 4

# The bundled weights are this run's checkpoint at step 4,500, where it was stopped.
mkdir -p "$work/mixed"
cp "$work/java/train.jsonl" "$work/mixed/train-java.jsonl"
grep -v '^{"language": "java",' "$search_corpus/train.jsonl" | awk 'NR % 2' > "$work/mixed/train-others.jsonl"
flowsift train name "$work/mixed" -o "$work/code2seq" --scratch code2seq --valid "$work/java/valid.jsonl" \
    --steps 6000 --validations 4

cp "$work"/code2seq/{task.json,namer.onnx} "$(dirname "$0")/../src/flowsift/bundled/naming"

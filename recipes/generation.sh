#!/usr/bin/env bash
# The bundled model for `translate` and `refine`.
#   recipes/generation.sh CODEXGLUE SOURCES CORPUS WORK_FOLDER
# CODEXGLUE holds translation/, refinement/small/ and refinement/medium/.
set -euo pipefail
data=$1 sources=$2 corpus=$3 work=$4
recipes=$(dirname "$0")

python "$recipes/train_generation.py" "$data" "$corpus" "$work/generation"
python "$recipes/bundle_generation.py" "$work/generation" "$sources/valid/maven" \
    "$recipes/../src/flowsift/bundled/generation"

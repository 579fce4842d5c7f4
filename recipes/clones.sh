#!/usr/bin/env bash
# The bundled clone model.
#   recipes/clones.sh CORPUS TRANSLATION_DATA CLONE_DATA WORK_FOLDER
# TRANSLATION_DATA has CodeXGLUE's Java and C# methods. Of CLONE_DATA (see benchmarks/clones/split.py) only the
# tuning part of CodeNet is read, and only to choose the 27 numbers in task.json.
set -euo pipefail
corpus=$1 translation=$2 clone_data=$3 work=$4
recipes=$(dirname "$0")

python "$recipes/../benchmarks/clones/split.py" "$clone_data" "$work/split"
python "$recipes/clone_pairs.py" "$corpus" "$translation" "$work/pairs"
python "$recipes/train_profiles.py" "$work/pairs" "$work/split/tuning" "$work/trained" \
    "$recipes/../src/flowsift/bundled/clones"

#!/usr/bin/env bash
# The bundled search model.
#   recipes/search.sh CORPUS WORK_FOLDER [VALIDATION_FILE...]
set -euo pipefail
corpus=$1 work=$2
shift 2
recipes=$(dirname "$0")
bundled=$recipes/../src/flowsift/bundled/search
start=ibm-granite/granite-embedding-30m-english

valid=(--valid "$corpus/valid.jsonl")
for file in "$@"; do valid+=(--valid "$file"); done

# First, since the static vectors also choose the encoder's hard negatives.
python "$recipes/train_sketch.py" "$corpus" $start "$bundled/sketch.safetensors"

# Short windows fit more pairs into the time; the model reads longer ones afterwards.
flowsift train search "$corpus" -o "$work/tuned" --model $start --reading flowsift \
    --token-slots 144 --node-slots 32 --batch 128 --steps 1000 --rate 1.2e-4 --renamed 0.1 \
    --valid-size 500 --validations 3 "${valid[@]}"

python "$recipes/bundle.py" "$work/tuned" "$bundled" --start $start --keep 0.4 --token-slots 256 --node-slots 64

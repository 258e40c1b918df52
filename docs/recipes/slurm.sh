#!/usr/bin/env bash
# slurm.sh TRACES SUMMARIES [SHARDS]: summarises a folder with a Slurm job array, and prints the
# merged results. Both folders, and etlcmp, must be at the same paths on every node.
# The summaries hold each function's Weight, for diff. Export _NT_SYMBOL_PATH to have them named.
set -euo pipefail
export TRACES=$1 SUMMARIES=$2 SHARDS=${3:-8}

# A trace that fails makes its shard fail, but the merge reports it too, so that one decides.
# shellcheck disable=SC2016
sbatch --wait --quiet --array="1-$SHARDS" --output=/dev/null --wrap \
    'etlcmp batch "$TRACES" --by function --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" --out-dir "$SUMMARIES" --jobs "$SLURM_CPUS_ON_NODE"' || true
# Naming the traces again, and not the summaries, also redoes those of a shard that was killed.
etlcmp batch "$TRACES" --by function --out-dir "$SUMMARIES"

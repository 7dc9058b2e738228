#!/bin/sh
# One shard of a campaign for each task of a Slurm job array. The tasks must be numbered without gaps, from 0 or 1.
#
#   sbatch --array=1-32 --cpus-per-task=8 --time=65 scripts/fuzz.sbatch CAMPAIGN llc --llc /path/to/llc --time 3600
#   waveproof fuzz merge CAMPAIGN/shard-* --out CAMPAIGN/all
#
# A task that is preempted or runs out of time loses only its units under way. Submit the same line again to go on.
# Set WAVEPROOF if the binary is not on the nodes' PATH.
#SBATCH --job-name=waveproof-fuzz
#SBATCH --requeue

set -u
campaign=${1:?name the folder of the campaign}
fuzzer=${2:?name the fuzzer, llc or opt}
shift 2
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array}

"${WAVEPROOF:-waveproof}" fuzz "$fuzzer" --out "$campaign/shard-$shard" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
    --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
status=$?
# To have findings is no failure of the job.
[ "$status" -le 1 ] || exit "$status"

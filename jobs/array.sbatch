#!/bin/bash
# A campaign in PARTS independent jobs, part I saved as FOLDER/part-I.h5. jobs/submit-array submits
# this together with the merge; on its own it repeats chosen parts:
#
#   sbatch --array=3,5 jobs/array.sbatch PARTS CAMPAIGN.yaml FOLDER [OPTION...]
#
#SBATCH --job-name=ibc-array
#SBATCH --output=%x-%A_%a.out
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# Slurm runs a copy of this file, so ask it where the original is.
original=$(scontrol --oneliner show job "${SLURM_JOB_ID:?submit this with sbatch}")
original=${original#* Command=}
# shellcheck source=jobs/common.sh
source "${IBC_JOBS:-$(dirname "${original%%.sbatch*}")}/common.sh"

(($# >= 3)) || die "usage: sbatch --array=LIST array.sbatch PARTS CAMPAIGN.yaml FOLDER [OPTION...]"
part=${SLURM_ARRAY_TASK_ID:?submit this with --array}
mkdir -p "$3"
run_to_end run --resume --part "$part/$1" "$2" -o "$3/part-$part.h5" "${@:4}"

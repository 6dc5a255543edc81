#!/bin/bash
# Joins the parts that array.sbatch left in FOLDER, and names any that are missing:
#
#   sbatch jobs/merge.sbatch FOLDER RESULTS.h5
#
#SBATCH --job-name=ibc-merge
#SBATCH --output=%x-%j.out
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --time=00:30:00
set -euo pipefail
# Slurm runs a copy of this file, so ask it where the original is.
original=$(scontrol --oneliner show job "${SLURM_JOB_ID:?submit this with sbatch}")
original=${original#* Command=}
# shellcheck source=jobs/common.sh
source "${IBC_JOBS:-$(dirname "${original%%.sbatch*}")}/common.sh"

(($# == 2)) || die "usage: sbatch merge.sbatch FOLDER RESULTS.h5"
"$program" merge "$1"/part-*.h5 -o "$2"

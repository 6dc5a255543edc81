#!/bin/bash
# A campaign in one job. The arguments are those of `ibc run`:
#
#   sbatch --nodes=4 jobs/campaign.sbatch campaign.yaml -o results.h5
#
#SBATCH --job-name=ibc-campaign
#SBATCH --output=%x-%j.out
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=2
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

run_to_end run --resume "$@"

#!/bin/bash
# Times a measurement on 1, 2, 4, ... and all of the job's nodes, and writes a table:
#
#   sbatch --nodes=16 jobs/scaling.sbatch strong DATA.h5 [MEASURE_OPTION...]
#   sbatch --nodes=16 jobs/scaling.sbatch weak ROWS FEATURES [MEASURE_OPTION...]
#
# Strong scaling keeps the data. Weak scaling keeps the pairs per node: it generates ROWS x
# sqrt(nodes) rows and searches every pair. The table goes to the log and to ibc-scaling-JOB.tsv.
#
#SBATCH --job-name=ibc-scaling
#SBATCH --output=%x-%j.out
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=4
#SBATCH --time=02:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# Slurm runs a copy of this file, so ask it where the original is.
original=$(scontrol --oneliner show job "${SLURM_JOB_ID:?submit this with sbatch}")
original=${original#* Command=}
# shellcheck source=jobs/common.sh
source "${IBC_JOBS:-$(dirname "${original%%.sbatch*}")}/common.sh"

mode=${1:-}
if [[ $mode == strong ]] && (($# >= 2)); then
    data=$2 options=("${@:3}")
elif [[ $mode == weak && ${2:-} =~ ^[0-9]+$ && ${3:-} =~ ^[0-9]+$ ]]; then
    base_rows=$2 features=$3 options=(--search full "${@:4}")
else
    die "usage: sbatch scaling.sbatch strong DATA.h5, or weak ROWS FEATURES, then options of measure"
fi
state=$(state_path scaling "$SLURM_JOB_NUM_NODES" "$ranks_per_node" "$threads" "$@")
mkdir -p "$state"

node_counts() {
    local nodes
    for ((nodes = 1; nodes < SLURM_JOB_NUM_NODES; nodes *= 2)); do
        echo "$nodes"
    done
    echo "$SLURM_JOB_NUM_NODES"
}

generate_data() {
    local rows
    rows=$(awk -v rows="$base_rows" -v nodes="$1" 'BEGIN {printf "%d", rows * sqrt(nodes) + 0.5}')
    data=$state/$1.h5
    [[ -f $data ]] || "$program" generate sphere --rows "$rows" --features "$features" \
        --dimension $((features > 16 ? 16 : features - 1)) --classes 10 --element uint8 -o "$data" >&2
}

# Each attempt adds a line to NODES.ms, so a run that is requeued keeps the time it has spent.
time_run() {
    local nodes=$1 start status=0
    [[ $mode == strong ]] || generate_data "$nodes"
    ! $out_of_time || finish "$stopped_status"
    start=$(date +%s%3N)
    launch "$nodes" measure --threads "$threads" --checkpoint "$state/checkpoint" "$data" --json \
        "${options[@]}" >"$state/output" || status=$?
    echo $(($(date +%s%3N) - start)) >>"$state/$nodes.ms"
    ((status == 0)) || finish "$status"
    mv "$state/output" "$state/$nodes.json"
    rm -f "$state/$nodes.h5"
}

# The first single number, or null, under that key in a run's result.
value() {
    grep -o "\"$2\": *[-0-9n][^,}]*" "$state/$1.json" | sed -n '1s/.*: *//p'
}

table() {
    local nodes
    printf 'nodes\tranks\tthreads\trows\tseconds\tspeedup\tefficiency\trestarts\tlog10_bits\n'
    for nodes in $(node_counts); do
        echo "$nodes $(value "$nodes" rows) $(value "$nodes" log10_bits) $(xargs <"$state/$nodes.ms")"
    done | LC_ALL=C awk -v mode="$mode" -v per_node="$ranks_per_node" -v threads="$threads" '{
        seconds = 0
        for (i = 4; i <= NF; i++) seconds += $i / 1000
        if (NR == 1) first = seconds
        speedup = first / seconds * (mode == "weak" ? $1 : 1)
        printf "%d\t%d\t%d\t%d\t%.2f\t%.2f\t%.2f\t%d\t%s\n",
            $1, $1 * per_node, threads, $2, seconds, speedup, speedup / $1, NF - 4, $3
    }'
}

for nodes in $(node_counts); do
    [[ -f $state/$nodes.json ]] || time_run "$nodes"
done
table | tee "ibc-scaling-$SLURM_JOB_ID.tsv"
rm -r "$state"

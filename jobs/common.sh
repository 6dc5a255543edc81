# shellcheck shell=bash
# Sourced by each job script: finds ibc, launches it, and requeues the job before its time limit.
# Slurm passes on the environment of sbatch, so a site needs no edits here:
#
#   IBC_MODULES        modules to load, separated by spaces
#   IBC_PROGRAM        the program (the one built or installed beside these scripts, else on PATH)
#   IBC_LAUNCHER       srun or mpirun (srun)
#   IBC_MPI            srun's --mpi plug-in ($SLURM_MPI_TYPE, else the site's MpiDefault, else pmix)
#   IBC_SCRATCH        a folder that all nodes share, for checkpoints (where sbatch was run)
#   IBC_MAX_REQUEUES   how often a job may requeue itself (100)

readonly stopped_status=75
threads=${SLURM_CPUS_PER_TASK:-1}
ranks_per_node=${SLURM_NTASKS_PER_NODE:-1}
out_of_time=false
launcher_pid=

say() {
    printf '%s job %s: %s\n' "$(date '+%F %T')" "$SLURM_JOB_ID" "$*" >&2
}

die() {
    say "$*"
    exit 1
}

load_modules() {
    [[ -n ${IBC_MODULES:-} ]] || return 0
    # Sites' scripts are not written for set -eu.
    set +eu
    # shellcheck source=/dev/null
    type module >/dev/null 2>&1 || source /etc/profile
    # shellcheck disable=SC2086
    module load $IBC_MODULES || die "cannot load the modules $IBC_MODULES"
    set -eu
}

find_program() {
    local here=${BASH_SOURCE[0]%/*}
    if [[ -n ${IBC_PROGRAM:-} ]]; then
        type -P "$IBC_PROGRAM"
    else
        type -P "$here/../build/bin/ibc" || type -P "$here/../../../bin/ibc" || type -P ibc
    fi
}

# Prints nothing where srun's own choice should stand.
choose_plug_in() {
    local default
    default=$(scontrol show config | sed -n 's/^MpiDefault *= *//p')
    if [[ -n ${IBC_MPI:-} ]]; then
        echo "$IBC_MPI"
    elif [[ -z ${SLURM_MPI_TYPE:-} && $default =~ ^(none|\(null\)|)$ &&
        $(srun --mpi=list 2>&1) == *pmix* ]]; then
        echo pmix
    fi
}

# Prints a path named after its arguments, so that the same job submitted again finds its state.
state_path() {
    local key
    key=$(printf '%s\0' "$PWD" "$@" | sha256sum)
    echo "${IBC_SCRATCH:-$SLURM_SUBMIT_DIR}/ibc-state-${key:0:12}"
}

# Slurm warns this shell alone (--signal=B:USR1), and either launcher passes the signal to the ranks.
pass_on_warning() {
    say "the time limit is near: asking ibc to save a checkpoint"
    out_of_time=true interrupted=true
    [[ -z $launcher_pid ]] || kill -USR1 "$launcher_pid" 2>/dev/null || true
}

# launch NODES ARGUMENT...: runs ibc on that many of the job's nodes, and returns its exit status.
launch() {
    local nodes=$1 ranks=$(($1 * ranks_per_node)) status launcher
    shift
    ((nodes < SLURM_JOB_NUM_NODES)) || ranks=${SLURM_NTASKS:-$ranks}
    case ${IBC_LAUNCHER:-srun} in
    # Some releases of srun do not inherit --cpus-per-task from the job.
    srun) launcher=(srun ${plug_in:+"--mpi=$plug_in"} --nodes="$nodes" --ntasks="$ranks"
        --cpus-per-task="$threads") ;;
    mpirun) launcher=(mpirun -n "$ranks" --map-by "ppr:$(((ranks + nodes - 1) / nodes)):node"
        --bind-to none) ;;
    *) die "IBC_LAUNCHER is $IBC_LAUNCHER, but must be srun or mpirun" ;;
    esac
    # Open MPI 5 gathers output into lines, and now and then drops the start of a long one.
    if [[ ${launcher[0]} == mpirun && $(mpirun --version) == *"(Open MPI) 5."* ]]; then
        launcher+=(--output :raw)
    fi
    ! $out_of_time || return $stopped_status

    say "${launcher[*]} $program $*"
    "${launcher[@]}" "$program" "$@" </dev/null &
    launcher_pid=$!
    # A signal ends `wait` early.
    interrupted=true
    while $interrupted; do
        interrupted=false
        wait "$launcher_pid" && status=0 || status=$?
    done
    launcher_pid=
    return "$status"
}

# finish STATUS: ends the job, putting it back in the queue if ibc was stopped rather than failed.
finish() {
    local status=$1 state
    # Ranks warned before they were ready to catch the signal die of it, with nothing lost.
    if ((status == stopped_status)) || { $out_of_time && ((status != 0)); }; then
        state=$(scontrol --oneliner show job "$job")
        [[ $state == *" JobState=RUNNING "* ]] || exit "$status"
        ((${SLURM_RESTART_COUNT:-0} < ${IBC_MAX_REQUEUES:-100})) ||
            die "requeued too often; submit the same command again to go on"
        say "requeueing"
        scontrol requeue "$job" || die "cannot requeue; submit the same command again to go on"
        # Slurm ends this script now. Exiting first could be taken for the job's outcome.
        sleep 60
    fi
    exit "$status"
}

# run_to_end COMMAND ARGUMENT...: runs ibc on the whole job, over as many requeues as it takes.
run_to_end() {
    local status=0
    launch "$SLURM_JOB_NUM_NODES" "$1" --threads "$threads" --checkpoint "$(state_path "$@")" \
        "${@:2}" || status=$?
    finish "$status"
}

# The bare number of an array's last task would name the whole array.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
job=${job:-$SLURM_JOB_ID}
trap pass_on_warning USR1
# srun inherits the job's --export, and with NONE the ranks would lack the modules and PATH.
export SLURM_EXPORT_ENV=ALL
load_modules
plug_in=$(choose_plug_in)
program=$(find_program) || die "cannot find ${IBC_PROGRAM:-ibc}: set IBC_PROGRAM to its path"

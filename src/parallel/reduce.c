#include "parallel/reduce.h"

#include "base/numbers.h"

/* Pieces keep MPI's counts within an int, and its own buffers small. */
static void reduce_words(const ibc_team *team, void *words, int64_t count, MPI_Datatype type,
                         MPI_Op operation)
{
    const int64_t piece = 1 << 16;
    for (int64_t done = 0; team->size > 1 && done < count; done += piece)
        MPI_Allreduce(MPI_IN_PLACE, (char *)words + done * (int64_t)sizeof(int64_t),
                      (int)ibc_min(piece, count - done), type, operation, team->comm);
}

static MPI_Op operation_of(ibc_reduction how)
{
    if (how == IBC_SUM)
        return MPI_SUM;
    return how == IBC_LEAST ? MPI_MIN : MPI_MAX;
}

void ibc_reduce_integers(const ibc_team *team, int64_t *values, int64_t count, ibc_reduction how)
{
    reduce_words(team, values, count, MPI_INT64_T, operation_of(how));
}

void ibc_reduce_reals(const ibc_team *team, double *values, int64_t count, ibc_reduction how)
{
    reduce_words(team, values, count, MPI_DOUBLE, operation_of(how));
}

void ibc_sum_on_first_rank(const ibc_team *team, float *values, int64_t count)
{
    const int64_t piece = 1 << 20;
    for (int64_t done = 0; team->size > 1 && done < count; done += piece)
        MPI_Reduce(team->rank == 0 ? MPI_IN_PLACE : values + done,
                   team->rank == 0 ? values + done : NULL, (int)ibc_min(piece, count - done),
                   MPI_FLOAT, MPI_SUM, 0, team->comm);
}

/* MPI passes an operation no data of the caller's. */
static _Thread_local ibc_merge current_merge;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void merge_each(void *from, void *into, int *count, MPI_Datatype *type)
{
    int bytes = 0;
    MPI_Type_size(*type, &bytes);
    for (int64_t i = 0; i < *count; i++)
        current_merge((char *)from + i * bytes, (char *)into + i * bytes, bytes);
}

static void reduce_each(const ibc_team *team, void *values, int count, int bytes, ibc_merge merge)
{
    if (team->size == 1)
        return;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op operation = MPI_OP_NULL;
    MPI_Type_contiguous(bytes, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_each, 1, &operation);
    current_merge = merge;
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, team->comm);
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
}

void ibc_reduce_with(const ibc_team *team, void *value, int bytes, ibc_merge merge)
{
    reduce_each(team, value, 1, bytes, merge);
}

void ibc_reduce_sums(const ibc_team *team, ibc_exact_sum *sums, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        ibc_exact_sum_settle(&sums[i]);
    reduce_words(team, sums, count * IBC_EXACT_SUM_WORDS, MPI_INT64_T, MPI_SUM);
}

/* Counts what each list gives, then merges from the back, which needs no third list. */
static void merge_least(const void *from, void *into, int bytes)
{
    const double *theirs = from;
    double *ours = into;
    int length = bytes / (int)sizeof(double);
    int from_theirs = 0;
    int from_ours = 0;
    while (from_theirs + from_ours < length) {
        if (theirs[from_theirs] < ours[from_ours])
            from_theirs++;
        else
            from_ours++;
    }
    for (int place = length - 1; from_theirs > 0; place--) {
        if (from_ours > 0 && ours[from_ours - 1] > theirs[from_theirs - 1])
            ours[place] = ours[--from_ours];
        else
            ours[place] = theirs[--from_theirs];
    }
}

void ibc_reduce_least(const ibc_team *team, double *values, int length, int lists)
{
    reduce_each(team, values, lists, length * (int)sizeof(double), merge_least);
}

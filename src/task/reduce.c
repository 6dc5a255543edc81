#include "task/reduce.h"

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

void ibc_reduce_sums(const ibc_team *team, ibc_exact_sum *sums, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        ibc_exact_sum_settle(&sums[i]);
    reduce_words(team, sums, count * IBC_EXACT_SUM_WORDS, MPI_INT64_T, MPI_SUM);
}

void ibc_reduce_greatest(const ibc_team *team, double *values, int64_t count)
{
    reduce_words(team, values, count, MPI_DOUBLE, MPI_MAX);
}

void ibc_reduce_share(const ibc_team *team, double *values, int64_t count)
{
    reduce_words(team, values, count, MPI_DOUBLE, MPI_SUM);
}

/* Counts what each list gives, then merges from the back, which needs no third list. */
static void merge_least(const double *theirs, double *ours, int length)
{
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

static void merge_lists(void *theirs, void *ours, int *lists, MPI_Datatype *list_type)
{
    int bytes = 0;
    MPI_Type_size(*list_type, &bytes);
    int length = bytes / (int)sizeof(double);
    for (int64_t list = 0; list < *lists; list++)
        merge_least((double *)theirs + list * length, (double *)ours + list * length, length);
}

void ibc_reduce_least(const ibc_team *team, double *values, int length, int lists)
{
    MPI_Datatype list_type = MPI_DATATYPE_NULL;
    MPI_Op merge = MPI_OP_NULL;
    MPI_Type_contiguous(length, MPI_DOUBLE, &list_type);
    MPI_Type_commit(&list_type);
    MPI_Op_create(merge_lists, 1, &merge);
    MPI_Allreduce(MPI_IN_PLACE, values, lists, list_type, merge, team->comm);
    MPI_Op_free(&merge);
    MPI_Type_free(&list_type);
}

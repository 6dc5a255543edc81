/* Which labels are likely to be wrong, judged by each row's neighbours. */
#ifndef IBC_MEASURE_EVIDENCE_SUSPECTS_H
#define IBC_MEASURE_EVIDENCE_SUSPECTS_H

#include "measure/evidence/pictures.h"
#include "search/graph.h"

enum { IBC_SUSPECTS_LISTED = 20 };

typedef struct {
    double suspicion;  /* 0 to 1, and above a half where another class is suggested; else NaN */
    int32_t suggested; /* -1 for a row whose neighbours were not sought */
} ibc_label_check;

typedef struct {
    int64_t row;
    int32_t label;
    ibc_label_check check;
} ibc_suspect;

typedef struct {
    ibc_suspect rows[IBC_SUSPECTS_LISTED]; /* the most suspect first */
    int count;
} ibc_suspect_list;

typedef struct {
    ibc_label_check *checks; /* of this rank's rows, if they were kept */
    ibc_suspect_list worst;  /* the same on every rank; traced to the source that was opened */
    ibc_pictures pictures;
} ibc_suspects;

/* Collective. Uses each row's first k neighbours. Free the suspects even on failure. */
ibc_status ibc_find_suspects(const ibc_points *points, const ibc_graph *graph, int k,
                             bool keep_checks, ibc_suspects *suspects);

/* Local. */
void ibc_suspects_free(ibc_suspects *suspects);

#endif

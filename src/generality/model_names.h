/* The names of a table's models. A leaderboard may need two columns to tell its models apart, such
 * as architecture and weights. All calls are Local. */
#ifndef IBC_GENERALITY_MODEL_NAMES_H
#define IBC_GENERALITY_MODEL_NAMES_H

#include "generality/score_file.h"

typedef struct {
    int64_t first;
    int64_t second; /* -1 if there is none */
    bool chosen;    /* by the user, so the second is used even where no name repeats */
} ibc_name_columns;

/* From one or two headings with a comma between. Marks the first as the file's column of models. */
ibc_status ibc_name_columns_choose(ibc_score_file *file, const char *headings,
                                   ibc_name_columns *columns);

/* Looks in the present row for a second name: under a heading such as weights, or with `any_text`
 * in the nearest column of text. */
void ibc_name_columns_find_second(const ibc_score_file *file, bool any_text,
                                  ibc_name_columns *columns);

/* The number of the present row's model, whose first name is `name`. */
ibc_status ibc_model_names_add(ibc_scores *table, const ibc_score_file *file,
                               const ibc_name_columns *columns, const char *name, int32_t *model);

/* After the last row: makes each name "FIRST (SECOND)" if `*joined`, and otherwise "FIRST". */
ibc_status ibc_model_names_settle(ibc_scores *table, const ibc_name_columns *columns, bool *joined);

#endif

/* The labels or the groups of a data file that is being written. All Local. */
#ifndef IBC_INPUT_DATA_FILE_CATEGORY_WRITER_H
#define IBC_INPUT_DATA_FILE_CATEGORY_WRITER_H

#include "input/array/dictionary.h"
#include "input/data_file/appender.h"

typedef struct {
    ibc_names dictionary;
    ibc_appender codes; /* of int32; if it is not started, the words are only gathered */
} ibc_category_writer;

ibc_status ibc_category_writer_add(ibc_category_writer *category, const char *word);

/* Sorts the words. Whole numbers are stored as themselves under `name`, and other labels as indices
 * into a list under `names_name`. */
ibc_status ibc_category_writer_finish(ibc_category_writer *category, bool merge_numbers,
                                      const char *name, const char *names_name);

#endif

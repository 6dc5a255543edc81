/* The table in a zip of text files, as Kaggle and the UCI repository serve them. Local. */
#ifndef IBC_INPUT_ARCHIVE_ZIPPED_TABLE_H
#define IBC_INPUT_ARCHIVE_ZIPPED_TABLE_H

#include "input/settings.h"
#include "input/stream.h"

typedef struct {
    int64_t member;
    char *name;      /* ZIP/MEMBER, which the caller frees; NULL if this is no such zip */
    bool has_others; /* the split chose it among several */
} ibc_zipped_table;

/* Of several tables, takes the one that the settings' split names, or the training table. */
ibc_status ibc_zip_find_table(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                              ibc_zipped_table *table);

#endif

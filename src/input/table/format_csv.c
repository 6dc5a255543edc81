/* Tables of delimited text. */
#include "input/format.h"

#include "input/table/csv.h"
#include "input/table/read.h"
#include "input/table/text_columns.h"
#include "input/text/encoding.h"

static ibc_status next_record(void *csv, ibc_csv_record *record)
{
    return ibc_csv_next(csv, record);
}

static void close_records(void *csv)
{
    ibc_csv_close(csv);
}

static ibc_status open_records(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               void *user, ibc_records *records)
{
    (void)user;
    ibc_csv *csv = NULL;
    IBC_TRY(ibc_csv_open_origin(origin, settings, &csv));
    const ibc_csv_dialect *dialect = ibc_csv_dialect_of(csv);
    *records = (ibc_records){next_record,
                             close_records,
                             csv,
                             dialect->notation,
                             .has_header = dialect->short_header,
                             .has_title = dialect->title_rows > 0};
    return IBC_OK;
}

static ibc_status read_table(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                             ibc_row_sink *rows)
{
    return ibc_table_read(&(ibc_table_format){.open = open_records, .unit = "line"}, origin,
                          settings, rows);
}

static bool recognise(const ibc_file_head *head)
{
    return head->text.length > 0 || ibc_starts_as_text(head->bytes, head->count);
}

const ibc_format ibc_format_csv = {.name = "csv",
                                   .uses = IBC_USES_OF_TEXT_TABLES,
                                   .priority = IBC_PRIORITY_FALLBACK,
                                   .recognise = recognise,
                                   .read = read_table,
                                   .list_columns = ibc_text_columns_list};

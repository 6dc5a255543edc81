/* Writing a data file from a stream of rows, in constant memory. All Local. */
#ifndef IBC_INPUT_DATA_FILE_DATA_WRITER_H
#define IBC_INPUT_DATA_FILE_DATA_WRITER_H

#include "base/status.h"
#include "input/data_file/row.h"

typedef struct ibc_data_writer ibc_data_writer;

/* Writes at `path`, which `name` stands for in messages. With a NULL path it only counts. */
ibc_status ibc_data_writer_open(const char *path, const char *name, const char *temporary_directory,
                                ibc_data_writer **writer);

/* Before each source's rows. Layouts must agree in all but the width of sparse rows. */
ibc_status ibc_data_writer_begin(ibc_data_writer *writer, const char *source,
                                 const ibc_row_layout *layout);

/* Either all rows have a number or none has. */
ibc_status ibc_data_writer_add(ibc_data_writer *writer, const ibc_row *row);

/* Completes and closes the file, and adds to `summary` the keys that <ibc/data.h> lists for its
 * contents. There must have been a row. */
ibc_status ibc_data_writer_finish(ibc_data_writer *writer, ibc_record *summary);

/* Accepts NULL. */
void ibc_data_writer_close(ibc_data_writer *writer);

/* The same keys, for a source. */
void ibc_data_summarise(const ibc_source *source, ibc_record *summary);

#endif

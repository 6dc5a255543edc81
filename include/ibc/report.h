/* Writing records for people and for programs. Needs no MPI. All calls are Local. */
#ifndef IBC_REPORT_H
#define IBC_REPORT_H

#include <ibc/options.h>
#include <ibc/record.h>
#include <stdio.h>

typedef struct ibc_report ibc_report;

typedef enum {
    IBC_REPORT_TABLE = 0, /* for people; its layout may change between releases */
    IBC_REPORT_CSV = 1,   /* one header, then a row per record and per model of a task */
    IBC_REPORT_JSON = 2,  /* JSON Lines, each written as its record is added */
    IBC_REPORT_HTML = 3,  /* one self-contained page */
    IBC_REPORT_LATEX = 4, /* tabulars that need booktabs */
    IBC_REPORT_MARKDOWN = 5
} ibc_report_format;

/* Reads "table", "csv", "json", "html", "latex" or "markdown". Any other name is IBC_ERROR_USAGE.
 */
IBC_API ibc_status ibc_report_format_from_name(const char *name, ibc_report_format *format);

/* Starts a report on `file`, which stays the caller's and must outlive the report. */
IBC_API ibc_status ibc_report_open(FILE *file, ibc_report_format format, ibc_report **report);

/* Call before adding records that all have the same keys ("note" may come and go), such as a grid.
 * Tables and CSV are then written as the records come, in constant memory. Otherwise they wait
 * for ibc_report_close, as HTML, LaTeX and Markdown always do: in a temporary file, if many. */
IBC_API void ibc_report_set_streaming(ibc_report *report, bool streaming);

/* Whether tables show each task's "timing" child (default: no). JSON and HTML always do. */
IBC_API void ibc_report_set_timing(ibc_report *report, bool shown);

/* Chooses the columns, and those to sort by, as the options of those names do. Either may be NULL.
 * JSON and HTML refuse both. A name that no record has makes ibc_report_close fail. */
IBC_API ibc_status ibc_report_set_columns(ibc_report *report, const char *columns,
                                          const char *sort);

/* Names the file that the next records come from. All formats but JSON then show it in each row. */
IBC_API ibc_status ibc_report_set_file(ibc_report *report, const char *path);

/* Adds a record, which is borrowed for the call. An ibc_record_sink: `report` is an ibc_report. */
IBC_API ibc_status ibc_report_add(void *report, const ibc_record *record);

/* Writes what is left, flushes the file and frees the report, even on failure. Accepts NULL.
 * A table, CSV or JSON report of no records writes nothing. */
IBC_API ibc_status ibc_report_close(ibc_report *report);

/* Frees the report without writing more, and keeps the latest error message. Accepts NULL. */
IBC_API void ibc_report_discard(ibc_report *report);

/* A whole report of one record. */
IBC_API ibc_status ibc_report_write(FILE *file, ibc_report_format format, const ibc_record *record);

/* Reports all that the results files hold to the file `output`, which is replaced in one step or
 * not at all. Refuses an `output` that is itself a results file. */
IBC_API ibc_status ibc_report_save(const char *const *results_paths, int64_t path_count,
                                   ibc_report_format format, const char *output);

/* The same with the options of `ibc report`, of which it follows "columns", "sort" and "output".
 * Without "output" it writes to `file`. */
IBC_API ibc_status ibc_report_results(const char *const *results_paths, int64_t path_count,
                                      ibc_report_format format, const ibc_options *options,
                                      FILE *file);

#endif

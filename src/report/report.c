/* The writer: decides when records are written, and by which format. */
#include <ibc/report.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/record.h"
#include "base/status.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/json.h"
#include "report/terminal/terminal.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* A stream's first records wait, to settle its columns and their widths. */
enum { LOOK_AHEAD_RECORDS = 1000, WRITE_BYTES = 1 << 16 };

struct ibc_report {
    FILE *file;
    ibc_report_format format;
    bool streaming;
    bool timing;
    locale_t locale; /* "C": a caller's decimal comma must not reach the output */
    ibc_records held;
    int64_t held_capacity;
    ibc_flat flat;
    ibc_grid grid;
    ibc_buffer out;
};

static const char *const format_names[] = {[IBC_REPORT_TABLE] = "table",
                                           [IBC_REPORT_CSV] = "csv",
                                           [IBC_REPORT_JSON] = "json",
                                           [IBC_REPORT_HTML] = "html"};

ibc_status ibc_report_format_from_name(const char *name, ibc_report_format *format)
{
    for (int i = 0; i < IBC_COUNT_OF(format_names); i++) {
        if (strcmp(name, format_names[i]) == 0) {
            *format = (ibc_report_format)i;
            return IBC_OK;
        }
    }
    return IBC_FAIL(IBC_ERROR_USAGE, "'%s' is not a format; use table, csv, json or html", name);
}

ibc_status ibc_report_open(FILE *file, ibc_report_format format, ibc_report **report)
{
    *report = NULL;
    if (!file || (unsigned)format >= (unsigned)IBC_COUNT_OF(format_names))
        return IBC_FAIL(IBC_ERROR_USAGE, "a report needs an open file and a known format");
    ibc_report *made = ibc_allocate(1, sizeof *made);
    if (!made)
        return IBC_ERROR_MEMORY;
    *made = (ibc_report){
        .file = file, .format = format, .locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (!made->locale) {
        free(made);
        return IBC_FAIL(IBC_ERROR_MEMORY, "out of memory for a report");
    }
    *report = made;
    return IBC_OK;
}

void ibc_report_set_streaming(ibc_report *report, bool streaming)
{
    report->streaming = streaming;
}

void ibc_report_set_timing(ibc_report *report, bool shown)
{
    report->timing = shown;
}

static ibc_status write_out(ibc_report *report)
{
    ibc_buffer *out = &report->out;
    if (out->failed)
        return IBC_ERROR_MEMORY;
    if (fwrite(ibc_buffer_text(out), 1, out->length, report->file) != out->length ||
        fflush(report->file) != 0)
        return IBC_FAIL(IBC_ERROR_SYSTEM, "cannot write the report: %s", strerror(errno));
    ibc_buffer_clear(out);
    return IBC_OK;
}

static ibc_status hold(ibc_report *report, const ibc_record *record)
{
    ibc_records *held = &report->held;
    if (held->count == report->held_capacity) {
        int64_t capacity = 2 * held->count + 16;
        void *items = ibc_reallocate((void *)held->items, capacity, sizeof(ibc_record *));
        if (!items)
            return IBC_ERROR_MEMORY;
        held->items = (ibc_record **)items;
        report->held_capacity = capacity;
    }
    ibc_record *copy = ibc_record_copy(record);
    if (ibc_record_status(copy) != IBC_OK) {
        ibc_record_free(copy);
        return IBC_ERROR_MEMORY;
    }
    held->items[held->count++] = copy;
    return IBC_OK;
}

static void release_held(ibc_report *report)
{
    while (report->held.count > 0)
        ibc_record_free(report->held.items[--report->held.count]);
}

static ibc_status put_rows(ibc_report *report, const ibc_record *record)
{
    return report->format == IBC_REPORT_CSV
               ? ibc_csv_put_rows(&report->out, &report->flat, record)
               : ibc_terminal_stream_rows(&report->grid, &report->flat, record);
}

/* Writes the heading and the rows of the held records. */
static ibc_status start_rows(ibc_report *report, bool more_to_come)
{
    IBC_TRY(ibc_flat_add_columns(&report->flat, report->held));
    IBC_TRY(ibc_flat_fix(&report->flat, more_to_come));
    if (report->format == IBC_REPORT_CSV)
        ibc_csv_put_heading(&report->out, &report->flat);
    else
        ibc_terminal_stream_heading(&report->grid, &report->flat);
    for (int64_t i = 0; i < report->held.count; i++)
        IBC_TRY(put_rows(report, report->held.items[i]));
    release_held(report);
    return IBC_OK;
}

static ibc_status add(ibc_report *report, const ibc_record *record)
{
    if (report->format == IBC_REPORT_JSON) {
        ibc_json_put(&report->out, record);
    } else if (report->format == IBC_REPORT_HTML) {
        ibc_html_put_record(&report->out, record);
        return report->out.failed ? IBC_ERROR_MEMORY : IBC_OK;
    } else if (report->flat.fixed) {
        IBC_TRY(put_rows(report, record));
    } else {
        IBC_TRY(hold(report, record));
        if (!report->streaming || report->held.count <= LOOK_AHEAD_RECORDS)
            return IBC_OK;
        IBC_TRY(start_rows(report, true));
    }
    if (report->grid.cells.length >= WRITE_BYTES || report->grid.cells.failed)
        ibc_grid_flush(&report->out, &report->grid);
    bool due = !report->streaming || report->out.length >= WRITE_BYTES || report->out.failed;
    return due ? write_out(report) : IBC_OK;
}

ibc_status ibc_report_add(void *report, const ibc_record *record)
{
    locale_t before = uselocale(((ibc_report *)report)->locale);
    ibc_status status = add(report, record);
    uselocale(before);
    return status;
}

static void put_timings(ibc_buffer *out, ibc_records records)
{
    for (int64_t i = 0; i < records.count; i++) {
        const ibc_record *task = records.items[i];
        const ibc_record *timing = ibc_record_child(task, "timing");
        if (ibc_record_subject(task) != IBC_SUBJECT_TASK || ibc_table_length(timing) <= 0)
            continue;
        ibc_layout_gap(out);
        ibc_layout_phrase(out, task, "Time per phase of {task}, on the slowest rank:\n");
        ibc_grid_put_table(out, timing, 2);
    }
}

static ibc_status put_tables(ibc_report *report)
{
    ibc_buffer *out = &report->out;
    ibc_records held = report->held;
    if (report->streaming && held.count > 1)
        return ibc_terminal_put_series(out, &report->flat, held);
    int64_t tasks = 0;
    const ibc_record *last_task = NULL;
    for (int64_t i = 0; i < held.count; i++) {
        if (ibc_record_subject(held.items[i]) == IBC_SUBJECT_TASK) {
            last_task = held.items[i];
            tasks++;
        }
    }
    if (tasks == 1)
        ibc_terminal_put_summary(out, last_task);
    else
        ibc_terminal_put_tasks(out, held);
    if (report->timing)
        put_timings(out, held);
    ibc_terminal_put_models(out, held);
    for (int64_t i = 0; i < held.count; i++) {
        if (ibc_record_subject(held.items[i]) == IBC_SUBJECT_DISTANCE)
            ibc_terminal_put_distance(out, held.items[i]);
        else if (ibc_record_subject(held.items[i]) == IBC_SUBJECT_OTHER)
            ibc_terminal_put_outline(out, held.items[i]);
    }
    return IBC_OK;
}

static ibc_status finish(ibc_report *report)
{
    if (report->format == IBC_REPORT_HTML)
        ibc_html_finish(&report->out);
    else if (report->format == IBC_REPORT_CSV && report->held.count > 0)
        IBC_TRY(start_rows(report, false));
    else if (report->format == IBC_REPORT_TABLE && report->flat.fixed)
        ibc_grid_flush(&report->out, &report->grid);
    else if (report->format == IBC_REPORT_TABLE)
        IBC_TRY(put_tables(report));
    return write_out(report);
}

ibc_status ibc_report_close(ibc_report *report)
{
    if (!report)
        return IBC_OK;
    locale_t before = uselocale(report->locale);
    ibc_status status = finish(report);
    uselocale(before);
    ibc_report_discard(report);
    return status;
}

void ibc_report_discard(ibc_report *report)
{
    if (!report)
        return;
    release_held(report);
    free((void *)report->held.items);
    ibc_flat_free(&report->flat);
    ibc_grid_free(&report->grid);
    ibc_buffer_free(&report->out);
    freelocale(report->locale);
    free(report);
}

ibc_status ibc_report_write(FILE *file, ibc_report_format format, const ibc_record *record)
{
    ibc_report *report;
    IBC_TRY(ibc_report_open(file, format, &report));
    ibc_status status = ibc_report_add(report, record);
    if (status == IBC_OK)
        return ibc_report_close(report);
    ibc_report_discard(report);
    return status;
}

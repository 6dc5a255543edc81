/* A MatrixMarket file, or the folder in which 10x Genomics puts one beside its cells' barcodes. */
#include "input/format.h"

#include "base/memory.h"
#include "base/warning.h"
#include "input/table/matrix_market.h"
#include "input/text/utf8.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Counts the folder's files that match, and gives the path of one. GEO puts a sample's name first.
 */
static int find_files(const char *folder, const char *pattern, char path[PATH_MAX])
{
    int count = 0;
    DIR *directory = opendir(folder);
    for (struct dirent *entry; directory && (entry = readdir(directory));)
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD | FNM_EXTMATCH) == 0)
            count += snprintf(path, PATH_MAX, "%s/%s", folder, entry->d_name) < PATH_MAX;
    if (directory)
        closedir(directory);
    return count;
}

static const char MATRIX[] = "*matrix.mtx?(.gz)";
static const char BARCODES[] = "*barcodes.tsv?(.gz)";

/* Leaves `name` empty at the end of the file. */
static ibc_status next_barcode(ibc_lines *barcodes, char name[IBC_LIMIT_TEXT_BYTES + 1])
{
    ibc_span line = {"", 0};
    ibc_span word = line;
    while (line.text && word.length == 0) {
        IBC_TRY(ibc_lines_next(barcodes, &line));
        word = line.text ? ibc_take_word(&line) : word;
    }
    if (IBC_UTF8_MOST_GROWTH * word.length > IBC_LIMIT_TEXT_BYTES)
        return ibc_lines_refuse(barcodes, word, "is too long for a barcode; mend the line");
    return ibc_utf8_normalize(word.text, 1, word.length, name, IBC_LIMIT_TEXT_BYTES + 1,
                              &word.length);
}

static ibc_status give_row(const ibc_sparse_row *entries, const char *name, ibc_row_sink *rows)
{
    for (int64_t i = 0; i < entries->count; i++)
        if (isnan(entries->values[i]))
            return rows->drop(rows);
    ibc_row row = {.features = entries->values,
                   .element = IBC_FLOAT64,
                   .columns = entries->columns,
                   .count = entries->count,
                   .name = name};
    return rows->add(rows, &row);
}

/* `barcodes` may be NULL. */
static ibc_status give_rows(const ibc_matrix *matrix, ibc_lines *barcodes, ibc_sparse_row *entries,
                            ibc_row_sink *rows)
{
    ibc_row_layout layout = {.rows = matrix->rows, .features = matrix->columns, .scale = 1};
    IBC_TRY(rows->begin(rows, &layout));
    IBC_TRY(ibc_sparse_row_reserve(entries, 1));
    char name[IBC_LIMIT_TEXT_BYTES + 1] = "";
    for (int64_t row = 0;; row++) {
        if (barcodes)
            IBC_TRY(next_barcode(barcodes, name));
        if (barcodes && (*name != '\0') != (row < matrix->rows))
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: does not have one barcode for each of the matrix's %" PRId64
                " columns; check that the files belong together, or name the matrix alone",
                ibc_stream_name(barcodes->stream), matrix->rows);
        if (row == matrix->rows)
            return IBC_OK;
        IBC_TRY(ibc_entry_sorter_row(matrix->entries, row, entries));
        IBC_TRY(give_row(entries, barcodes ? name : NULL, rows));
    }
}

static ibc_status read_matrix(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                              bool transposed, ibc_lines *barcodes, ibc_row_sink *rows)
{
    ibc_matrix matrix;
    ibc_sparse_row entries = {0};
    ibc_status status = ibc_matrix_market_read(origin, settings, transposed, &matrix);
    if (status == IBC_OK)
        status = give_rows(&matrix, barcodes, &entries, rows);
    ibc_sparse_row_free(&entries);
    ibc_entry_sorter_free(matrix.entries);
    return status;
}

static bool asks_for(const ibc_import_settings *settings, const char *axis)
{
    return settings->row_axis && strcmp(settings->row_axis, axis) == 0;
}

static ibc_status read_folder(const ibc_stream_origin *folder, const ibc_import_settings *settings,
                              ibc_row_sink *rows)
{
    char matrix[PATH_MAX];
    char names[PATH_MAX];
    if (find_files(folder->path, MATRIX, matrix) != 1 ||
        find_files(folder->path, BARCODES, names) != 1)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: does not hold just one matrix.mtx and one barcodes.tsv; name a "
                        "matrix, with --row-axis last if its columns are the cells",
                        folder->name);
    ibc_stream_origin origin = {.name = matrix, .path = matrix};
    if (asks_for(settings, "first"))
        return read_matrix(&origin, settings, false, NULL, rows);
    ibc_record_append_text(rows->notes, "input_notes",
                           "the matrix's columns, which are 10x's cells, were taken as the rows");
    ibc_lines barcodes;
    ibc_status status =
        ibc_lines_open(&(ibc_stream_origin){.name = names, .path = names}, settings, &barcodes);
    if (status == IBC_OK)
        status = read_matrix(&origin, settings, true, &barcodes, rows);
    ibc_lines_close(&barcodes);
    return status;
}

static bool lies_beside_barcodes(const ibc_stream_origin *origin)
{
    char path[PATH_MAX];
    char found[PATH_MAX];
    snprintf(path, sizeof path, "%s", origin->name);
    return origin->path && fnmatch(MATRIX, path, FNM_EXTMATCH) == 0 &&
           find_files(dirname(path), BARCODES, found) > 0;
}

static ibc_status read_mtx(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                           ibc_row_sink *rows)
{
    if (origin->is_directory)
        return read_folder(origin, settings, rows);
    if (!asks_for(settings, "first") && !asks_for(settings, "last") && lies_beside_barcodes(origin))
        ibc_warn(rows->notes, "cells-as-columns",
                 "%s looks like 10x's, whose rows are genes; for the cells, name its folder or "
                 "pass --row-axis last",
                 origin->name);
    return read_matrix(origin, settings, asks_for(settings, "last"), NULL, rows);
}

static bool recognise(const ibc_file_head *head)
{
    ibc_span text = head->text;
    ibc_span line = {"", 0};
    while (text.length > 0 && line.length == 0)
        line = ibc_take_line(&text);
    /* With a damaged banner it would pass for a table of three columns. */
    const char *banner = "%MatrixMarket";
    return memmem(line.text, (size_t)line.length, banner, strlen(banner)) ||
           ibc_span_is(ibc_take_word(&line), "%%MatrixMarket");
}

static bool recognise_folder(const ibc_file_head *head)
{
    char path[PATH_MAX];
    return head->origin->is_directory && find_files(head->origin->path, MATRIX, path) > 0 &&
           find_files(head->origin->path, BARCODES, path) > 0;
}

const ibc_format ibc_format_mtx = {.name = "mtx",
                                   .priority = IBC_PRIORITY_SIGNATURE,
                                   .uses = IBC_USES_ROW_AXIS | IBC_USES_ENCODING,
                                   .reads_directories = true,
                                   .recognise = recognise,
                                   .recognise_special = recognise_folder,
                                   .read = read_mtx};

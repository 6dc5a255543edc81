/* The difficulties of a score table's tasks, from a second file. */
#include "io/results.h"
#include "task/scores_sheet.h"

#include <math.h>
#include <string.h>

typedef struct {
    ibc_scores *table;
    ibc_name_list trivial;
} difficulty_reader;

/* A task of under one bit, or none, is as easy as a task can be. */
static double from_log10_bits(difficulty_reader *from, const char *task, double log10_bits)
{
    if (!(log10_bits < 0))
        return log10_bits;
    ibc_name_list_add(&from->trivial, task);
    return 0;
}

static ibc_status take_result(void *user, const ibc_record *record)
{
    difficulty_reader *from = user;
    const char *name = ibc_record_text(record, "task");
    int32_t task = name ? ibc_names_find(&from->table->task_names, name) : -1;
    if (task >= 0)
        from->table->tasks[task].facts[IBC_FACT_DIFFICULTY] =
            from_log10_bits(from, name, ibc_record_real(record, "log10_bits", NAN));
    return IBC_OK;
}

/* As `ibc report` writes it: at 0 bits the logarithm is left empty. */
static ibc_status read_log10_bits(difficulty_reader *from, const ibc_score_sheet *sheet,
                                  const int64_t *columns, double *difficulty)
{
    int64_t column = columns[IBC_HEADING_LOG10_BITS];
    int64_t bits = columns[IBC_HEADING_BITS];
    ibc_cell cell = ibc_score_sheet_cell(sheet, column, difficulty);
    if (cell == IBC_CELL_MISSING)
        *difficulty = bits >= 0 && strcmp(sheet->row.fields[bits].text, "0") == 0 ? -INFINITY : NAN;
    else if (cell != IBC_CELL_NUMBER || *difficulty >= 0)
        return ibc_score_sheet_fact(sheet, column, IBC_FACT_DIFFICULTY, difficulty);
    *difficulty =
        from_log10_bits(from, sheet->row.fields[columns[IBC_HEADING_TASK]].text, *difficulty);
    return IBC_OK;
}

static ibc_status read_row(difficulty_reader *from, const ibc_score_sheet *sheet,
                           const int64_t *columns)
{
    const ibc_csv_field *fields = sheet->row.fields;
    int32_t task = ibc_names_find(&from->table->task_names, fields[columns[IBC_HEADING_TASK]].text);
    if (task < 0)
        return IBC_OK;
    double difficulty = NAN;
    int64_t model = columns[IBC_HEADING_MODEL];
    /* In a report, a row that names a model gives that model's bits and not the task's. */
    if (columns[IBC_HEADING_DIFFICULTY] >= 0)
        IBC_TRY(ibc_score_sheet_fact(sheet, columns[IBC_HEADING_DIFFICULTY], IBC_FACT_DIFFICULTY,
                                     &difficulty));
    else if (model < 0 || fields[model].length == 0)
        IBC_TRY(read_log10_bits(from, sheet, columns, &difficulty));
    return ibc_score_sheet_assign(sheet, from->table, task, IBC_FACT_DIFFICULTY, difficulty);
}

static ibc_status read_rows(difficulty_reader *from, ibc_score_sheet *sheet)
{
    static const char REMEDY[] = "--difficulty takes a results file, or a table with the columns "
                                 "task and difficulty";
    int64_t columns[IBC_HEADING_OTHER];
    for (int kind = 0; kind < IBC_HEADING_OTHER; kind++)
        IBC_TRY(ibc_score_sheet_find(sheet, (ibc_heading_kind)kind, &columns[kind]));
    if (columns[IBC_HEADING_TASK] < 0)
        return ibc_score_sheet_lacks(sheet, "task", REMEDY);
    if (columns[IBC_HEADING_DIFFICULTY] < 0 && columns[IBC_HEADING_LOG10_BITS] < 0)
        return ibc_score_sheet_lacks(sheet, "difficulty", REMEDY);
    if (columns[IBC_HEADING_WEIGHT] >= 0 || columns[IBC_HEADING_SAMPLES] >= 0)
        ibc_record_append_text(from->table->notes, "warnings",
                               "only difficulties are taken from %s; weights and samples come from "
                               "the table of scores",
                               sheet->path);
    for (;;) {
        IBC_TRY(ibc_csv_next(sheet->csv, &sheet->row));
        if (sheet->row.count == 0)
            return IBC_OK;
        IBC_TRY(read_row(from, sheet, columns));
    }
}

ibc_status ibc_scores_read_difficulties(ibc_scores *table, const char *path, const char *decimal)
{
    for (int32_t task = 0; task < table->task_names.count; task++)
        table->tasks[task].facts[IBC_FACT_DIFFICULTY] = NAN;
    difficulty_reader from = {.table = table};
    ibc_status status = IBC_OK;
    if (ibc_results_recognize(path)) {
        status = ibc_results_read(path, take_result, &from);
    } else {
        ibc_score_sheet sheet;
        status = ibc_score_sheet_open(&sheet, path, (ibc_import_settings){.decimal = decimal});
        if (status == IBC_OK)
            status = read_rows(&from, &sheet);
        ibc_score_sheet_close(&sheet);
    }
    if (from.trivial.count > 0)
        ibc_record_append_text(table->notes, "warnings",
                               "taken as difficulty 0, for needing under one bit: %s",
                               from.trivial.text);
    return status;
}

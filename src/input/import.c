/* Joins the rows of all the sources, applies what is common to all formats, and writes them. */
#include "input/import.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/warning.h"
#include "input/data_file/data_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ibc_import_job *job;
    ibc_data_writer *writer;
    int64_t seen_rows; /* of all the sources, kept or not */
    int64_t kept_rows;
    int64_t dropped_rows;

    /* Of the source now being read. */
    const char *source;
    int64_t source_rows;
    ibc_row_layout layout;
    bool begun;           /* the writer has been given the layout */
    bool label_is_target; /* it is a number to predict */
    bool has_labels_file; /* labels or targets come from `given` */
    ibc_selection given;
    double *given_targets;
} joiner;

static ibc_status begin_rows(ibc_row_sink *rows, const ibc_row_layout *layout)
{
    joiner *self = rows->state;
    self->layout = *layout;
    if (layout->features > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: a row has more features than the limit of %" PRId64,
                        self->source, IBC_LIMIT_FEATURES);
    if (self->given.targets) {
        self->layout.targets = ibc_array_width(self->given.targets);
        self->given_targets = ibc_allocate(self->layout.targets, sizeof *self->given_targets);
        if (!self->given_targets)
            return IBC_ERROR_MEMORY;
    }
    return ibc_import_choose_scale(self->job, self->source, &self->layout.scale);
}

/* Counts a row, and says whether it is in the range. */
static bool count_row(joiner *self)
{
    int64_t row = self->seen_rows++;
    self->source_rows++;
    return row >= self->job->first_row && (self->job->end_row == 0 || row < self->job->end_row);
}

static ibc_status drop_row(ibc_row_sink *rows)
{
    joiner *self = rows->state;
    self->dropped_rows += count_row(self);
    return IBC_OK;
}

static ibc_status attach_labels(joiner *self, ibc_row *row, bool *missing)
{
    int64_t number = self->source_rows - 1;
    bool drop_missing = self->job->settings.drop_missing;
    if (self->given.targets) {
        IBC_TRY(ibc_array_read_doubles(self->given.targets, number, 1, self->given_targets));
        row->label = NULL;
        row->targets = self->given_targets;
        *missing =
            drop_missing && ibc_values_have_gap(IBC_FLOAT64, row->targets, self->layout.targets);
        return IBC_OK;
    }
    IBC_TRY(ibc_category_read(&self->given.labels, number, drop_missing, &row->label));
    *missing = !row->label;
    return IBC_OK;
}

/* Waits for the first row, as only that shows whether there are labels. Names of folders are never
 * values to predict. */
static ibc_status begin_writing(joiner *self, const ibc_row *row)
{
    self->begun = true;
    self->label_is_target = self->job->settings.regression && row->label &&
                            self->layout.targets == 0 && (self->has_labels_file || !row->name);
    if (self->label_is_target)
        self->layout.targets = 1;
    return ibc_data_writer_begin(self->writer, self->source, &self->layout);
}

static ibc_status add_row(ibc_row_sink *rows, const ibc_row *given)
{
    joiner *self = rows->state;
    const ibc_import_settings *settings = &self->job->settings;
    if (!count_row(self) || (self->has_labels_file && self->source_rows > self->given.rows))
        return IBC_OK;
    ibc_row row = *given;
    bool missing = false;
    if (self->has_labels_file)
        IBC_TRY(attach_labels(self, &row, &missing));
    if (missing) {
        self->dropped_rows++;
        return IBC_OK;
    }
    if (!self->begun)
        IBC_TRY(begin_writing(self, &row));
    double target = 0;
    if (self->label_is_target) {
        if (!row.label || !ibc_parse_real(row.label, &target))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: row %" PRId64
                            " has '%s' where a number to predict is needed; pick "
                            "the targets with --targets, or give --targets none for autoencoding",
                            self->source, self->source_rows - 1, row.label ? row.label : "");
        row.targets = &target;
    }
    if (settings->unlabelled || settings->points_only || settings->regression || settings->control)
        row.label = NULL;
    if (settings->ungrouped || settings->points_only)
        row.group = NULL;
    self->kept_rows++;
    return ibc_data_writer_add(self->writer, &row);
}

/* For a format of rows, whose labels are in --labels-file. */
static ibc_status read_with_labels_file(joiner *self, const ibc_file *file,
                                        const ibc_file *labels_file, ibc_row_sink *rows)
{
    ibc_import_settings settings = self->job->settings;
    IBC_TRY(ibc_selection_open_labels(&labels_file->catalog, &settings, &self->given));
    self->has_labels_file = true;
    settings.labels = NULL;
    settings.unlabelled = true;
    IBC_TRY(ibc_file_read_rows(file, NULL, &settings, rows));
    if (self->source_rows == self->given.rows)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "the labels and the features have different lengths: %s has %" PRId64
                    " rows, but %s has %" PRId64 "; check that they belong together",
                    labels_file->origin.name, self->given.rows, self->source, self->source_rows);
}

static ibc_status read_file(joiner *self, const ibc_file *file, const ibc_file *labels_file,
                            ibc_row_sink *rows)
{
    const ibc_import_settings *settings = &self->job->settings;
    self->source = file->origin.name;
    self->source_rows = 0;
    self->begun = self->has_labels_file = false;
    if (!ibc_record_text(rows->notes, "input_format"))
        ibc_record_set_text(rows->notes, "input_format", file->format->name);
    IBC_TRY(
        ibc_format_check_options(file->format, self->source, settings, labels_file, rows->notes));
    if (labels_file && (file->format->read || settings->regression))
        IBC_TRY(read_with_labels_file(self, file, labels_file, rows));
    else
        IBC_TRY(
            ibc_file_read_rows(file, labels_file ? &labels_file->catalog : NULL, settings, rows));
    if (self->source_rows == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: holds no rows", self->source);
    return IBC_OK;
}

static ibc_status read_source(joiner *self, int64_t index, const ibc_file *opened,
                              ibc_row_sink *rows)
{
    const ibc_import_job *job = self->job;
    bool has_labels_file = job->label_path_count > 0;
    ibc_file file = {0};
    ibc_file labels_file = {0};
    ibc_status status =
        opened ? IBC_OK : ibc_file_open(job->paths[index], job->format, &job->settings, &file);
    if (status == IBC_OK && has_labels_file)
        status = ibc_file_open_labels(job->label_paths[index], &job->settings, &labels_file);
    if (status == IBC_OK)
        status =
            read_file(self, opened ? opened : &file, has_labels_file ? &labels_file : NULL, rows);
    ibc_selection_close(&self->given);
    free(self->given_targets);
    self->given_targets = NULL;
    ibc_file_close(&labels_file);
    ibc_file_close(&file);
    return status;
}

/* Sources of one kind say the same things. */
static void copy_distinct_texts(const ibc_record *from, const char *key, ibc_record *to)
{
    int64_t count = 0;
    const char *const *texts = ibc_record_texts(from, key, &count);
    for (int64_t i = 0; i < count; i++) {
        int64_t first = 0;
        while (strcmp(texts[first], texts[i]) != 0)
            first++;
        if (first == i)
            ibc_record_append_text(to, key, "%s", texts[i]);
    }
}

static ibc_status finish(joiner *self, ibc_record *notes, ibc_record *summary)
{
    int64_t end_row = 0;
    IBC_TRY(ibc_import_check_range(self->job, self->seen_rows, &end_row));
    if (self->kept_rows == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: every row has a missing value, so none is left; leave out the columns "
                        "that have the gaps",
                        self->job->paths[0]);
    IBC_TRY(ibc_record_status(notes));
    ibc_record_copy_key(summary, notes, "input_format");
    IBC_TRY(ibc_data_writer_finish(self->writer, summary));
    if (self->dropped_rows > 0) {
        ibc_record_set_integer(summary, "dropped_rows", self->dropped_rows);
        ibc_warn(notes, "dropped-rows",
                 "left out %" PRId64 " row%s with missing values; row numbers count "
                 "only the rows that were kept",
                 self->dropped_rows, self->dropped_rows == 1 ? "" : "s");
    }
    if (self->job->keep_feature_names)
        ibc_record_copy_key(summary, notes, "feature_names");
    copy_distinct_texts(notes, "input_notes", summary);
    ibc_warnings_add(summary, notes, NULL);
    IBC_TRY(ibc_record_status(notes));
    return ibc_record_status(summary);
}

ibc_status ibc_import_write(const ibc_import_job *job, const ibc_file *opened, const char *path,
                            const char *name, ibc_record *summary)
{
    joiner self = {.job = job};
    ibc_row_sink rows = {.begin = begin_rows,
                         .add = add_row,
                         .drop = drop_row,
                         .notes = ibc_record_create(),
                         .state = &self};
    ibc_status status = ibc_record_status(rows.notes);
    if (status == IBC_OK)
        status = ibc_data_writer_open(path, name, &self.writer);
    for (int64_t index = 0; status == IBC_OK && index < job->path_count; index++)
        status = read_source(&self, index, index == 0 ? opened : NULL, &rows);
    if (status == IBC_OK)
        status = finish(&self, rows.notes, summary);
    ibc_data_writer_close(self.writer);
    ibc_record_free(rows.notes);
    return status;
}

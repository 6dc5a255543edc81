/* Warnings about options that are meant for another format. They are no errors, since a campaign's
 * defaults may serve files of several formats. */
#include "input/import.h"

#include "base/numbers.h"
#include "base/warning.h"

#include <string.h>

static bool is_chosen(const char *value)
{
    return value && strcmp(value, "auto") != 0;
}

void ibc_import_note_unused(const ibc_import_job *job, const ibc_file *file, ibc_record *notes)
{
    const ibc_import_settings *settings = &job->settings;
    bool is_table = file->format == &ibc_format_csv, is_images = file->format == &ibc_format_images;
    bool may_read_text = is_table || job->label_path_count > 0;
    const struct {
        bool is_unused;
        const char *option, *purpose;
    } options[] = {
        {settings->exclude && !is_table, "exclude", "tables"},
        {settings->encoding && !may_read_text && file->format != &ibc_format_libsvm, "encoding",
         "text"},
        {is_chosen(settings->delimiter) && !may_read_text, "delimiter", "tables"},
        {is_chosen(settings->header) && !may_read_text, "header", "tables"},
        {is_chosen(settings->decimal) && !may_read_text, "decimal", "tables"},
        {settings->skip_lines > 0 && !may_read_text, "skip-lines", "tables"},
        {settings->resize && !is_images, "resize", "image files"},
        {is_chosen(settings->folders) && !is_images, "folders", "image files"},
        {is_chosen(settings->row_axis) && !file->format->list, "row-axis", "arrays"},
    };
    for (int i = 0; i < IBC_COUNT_OF(options); i++)
        if (options[i].is_unused)
            ibc_warn(notes, "unused-option", "--%s is for %s, and is not applied to %s",
                     options[i].option, options[i].purpose, file->origin.name);
}

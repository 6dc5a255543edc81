#include "report/html.h"

#include "report/json.h"
#include "report/text/escape.h"

/* page/page.html with its style and scripts in place, before and after the records. */
static const unsigned char page_head[] = {
#include "report_page_head.inc"
};
static const unsigned char page_tail[] = {
#include "report_page_tail.inc"
};

static const char *const subject_names[] = {[IBC_SUBJECT_OTHER] = "other",
                                            [IBC_SUBJECT_TASK] = "task",
                                            [IBC_SUBJECT_MODEL] = "model",
                                            [IBC_SUBJECT_DISTANCE] = "other"};

/* The page reads each record as [subject, record, file]. */
void ibc_html_put_page(ibc_text_output *output, ibc_held *held)
{
    ibc_buffer *page = &output->text;
    ibc_buffer_bytes(page, (const char *)page_head, sizeof page_head);
    for (int64_t i = 0; i < held->count; i++) {
        if (held->rows[i].line > 0)
            continue;
        ibc_report_row row = ibc_held_get(held, i);
        ibc_buffer_format(page, "%s[\"%s\",", i > 0 ? ",\n" : "",
                          subject_names[ibc_record_subject(row.record)]);
        ibc_json_put_script(page, row.record);
        ibc_buffer_put(page, ",");
        ibc_escape_json(page, row.file ? row.file : "");
        ibc_buffer_put(page, "]");
        ibc_text_output_spill(output);
    }
    ibc_buffer_bytes(page, (const char *)page_tail, sizeof page_tail);
}

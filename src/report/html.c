#include "report/html.h"

#include "base/record.h"
#include "report/json.h"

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

static void start(ibc_buffer *page)
{
    ibc_buffer_bytes(page, (const char *)page_head, sizeof page_head);
}

void ibc_html_put_record(ibc_buffer *page, const ibc_record *record)
{
    if (page->length == 0)
        start(page);
    else
        ibc_buffer_put(page, ",\n");
    ibc_buffer_format(page, "[\"%s\",", subject_names[ibc_record_subject(record)]);
    ibc_json_put_script(page, record);
    ibc_buffer_put(page, "]");
}

void ibc_html_finish(ibc_buffer *page)
{
    if (page->length == 0)
        start(page);
    ibc_buffer_bytes(page, (const char *)page_tail, sizeof page_tail);
}

/* The HTML report: the records as data, inside a page whose scripts (page/) draw them. */
#ifndef IBC_REPORT_HTML_H
#define IBC_REPORT_HTML_H

#include "report/text/buffer.h"

#include <ibc/record.h>

/* `page` starts empty, and is whole after ibc_html_finish. */
void ibc_html_put_record(ibc_buffer *page, const ibc_record *record);
void ibc_html_finish(ibc_buffer *page);

#endif

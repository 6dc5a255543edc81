/* Tables and remarks, for a terminal or in a markup language. */
#ifndef IBC_REPORT_TABLES_DOCUMENT_H
#define IBC_REPORT_TABLES_DOCUMENT_H

#include "report/tables/markup.h"
#include "report/text/output.h"

typedef struct {
    ibc_text_output *output;
    const ibc_markup *markup; /* NULL for a terminal */
} ibc_document;

/* Writes a table and frees `grid`. In `title`, which may be empty, each {key} is `record`'s value.
 */
void ibc_document_table(ibc_document *document, const ibc_record *record, const char *title,
                        ibc_grid *grid);

/* Sets off what follows from what came before. */
void ibc_document_gap(ibc_document *document);

/* A paragraph of `lead` and `words`, which are freed. */
void ibc_document_paragraph(ibc_document *document, const char *lead, ibc_buffer *words);

/* The same for a user's text, naming `owner` unless NULL. */
void ibc_document_remark(ibc_document *document, const char *lead, const char *owner,
                         const char *text);

#endif

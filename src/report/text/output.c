#include "report/text/output.h"

#include "base/status.h"

#include <errno.h>

enum { SPILL_BYTES = 1 << 16, KEPT_BYTES = 2 };

static void write_all_but(ibc_text_output *output, size_t kept)
{
    ibc_buffer *text = &output->text;
    size_t bytes = text->length - kept;
    if (output->status == IBC_OK && text->failed)
        output->status = IBC_ERROR_MEMORY;
    if (output->status == IBC_OK &&
        (fwrite(ibc_buffer_text(text), 1, bytes, output->file) != bytes || fflush(output->file)))
        output->status = IBC_FAIL(IBC_ERROR_SYSTEM, "cannot write the report: %s", strerror(errno));
    if (text->text)
        memmove(text->text, text->text + bytes, kept + 1);
    text->length = kept;
}

void ibc_text_output_spill(ibc_text_output *output)
{
    if (output->text.length >= SPILL_BYTES)
        write_all_but(output, KEPT_BYTES);
}

ibc_status ibc_text_output_flush(ibc_text_output *output)
{
    write_all_but(output, 0);
    return output->status;
}

/* Files that people will try and that are not read, with what to do about each. */
#ifndef IBC_INPUT_UNREAD_H
#define IBC_INPUT_UNREAD_H

#include "input/format.h"

/* Local. Fails if the file is of such a kind. */
ibc_status ibc_refuse_unread(const ibc_file_head *head);

#endif

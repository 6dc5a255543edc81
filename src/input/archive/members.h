/* The files in a zip or a tar, packed or not, each as a stream of bytes. All Local. */
#ifndef IBC_INPUT_ARCHIVE_MEMBERS_H
#define IBC_INPUT_ARCHIVE_MEMBERS_H

#include "input/stream.h"

enum { IBC_TAR_BLOCK_BYTES = 512 };

bool ibc_starts_as_zip(const uint8_t *head, int64_t count);
bool ibc_starts_as_tar(const uint8_t *head, int64_t count);
bool ibc_starts_as_packed(const uint8_t *head, int64_t count); /* by bzip2, xz or zstd */

/* The bytes that were packed by one of those three. */
ibc_status ibc_packed_open(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                           ibc_stream **stream);

typedef struct {
    const char *name;
    int64_t index;
    int64_t most_bytes; /* as stated, and within what the archive could unpack to */
    int64_t
        offset; /* of its bytes in the archive's file; negative if they do not lie there as is */
    bool has_holes;        /* tar left out its runs of zeros */
    const char *link;      /* the member that it stands for, or NULL */
    bool link_is_relative; /* to this member's folder */
} ibc_member;

/* Borrows both for the call, and need not read to the end. */
typedef ibc_status (*ibc_member_visitor)(void *user, const ibc_member *member, ibc_stream *stream);

/* Visits the files and the links, in the archive's order. */
ibc_status ibc_members_visit(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                             ibc_member_visitor visit, void *user);

/* From a visitor: the same for its member, which is a plain tar. */
ibc_status ibc_members_visit_inner(const ibc_stream_origin *origin, const ibc_member *tar,
                                   ibc_stream *stream, ibc_member_visitor visit, void *user);

ibc_status ibc_member_open(const ibc_stream_origin *origin, int64_t index,
                           int64_t max_unpacked_bytes, ibc_stream **stream);

#endif

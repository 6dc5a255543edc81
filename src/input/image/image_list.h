/* The image files of a folder or an archive, in a fixed order. All Local. */
#ifndef IBC_INPUT_IMAGE_IMAGE_LIST_H
#define IBC_INPUT_IMAGE_IMAGE_LIST_H

#include "base/record.h"
#include "input/image/image.h"
#include "input/settings.h"
#include "input/stream.h"

enum { IBC_ALBUM_LONGEST_PATH_BYTES = 4096 };

typedef struct {
    char *path;     /* from the top of the folder or archive */
    char *link;     /* the path of the member that holds its bytes, until that is looked up */
    int64_t offset; /* in the album's file */
    int64_t bytes;
    int64_t arrival; /* its place in the archive */
    ibc_image_shape shape;
} ibc_album_entry;

typedef struct {
    const ibc_stream_origin *origin;
    const ibc_import_settings *settings;
    ibc_album_entry *entries; /* by path, a folder's name at a time, byte by byte */
    int64_t count;
    int64_t capacity;
    int descriptor; /* of the folder, of a plain tar, or of a copy of the members; else -1 */
    int64_t strays; /* files that are not images, and are not hidden */
    char *first_stray;
} ibc_album;

/* Lists the files that are images by their content, or that claim to be by their name. */
ibc_status ibc_album_open(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                          ibc_album *album);

/* Also after a failure to open. */
void ibc_album_close(ibc_album *album);

/* Up to `most` of an entry's first bytes, in new memory. Safe on any thread. */
ibc_status ibc_album_read(const ibc_album *album, const ibc_album_entry *entry, int64_t most,
                          uint8_t **bytes, int64_t *count);

/* For the two kinds of listing. */
ibc_status ibc_album_list_folder(ibc_album *album);
ibc_status ibc_album_list_archive(ibc_album *album);
bool ibc_album_is_hidden(const char *path);
bool ibc_album_is_named_as_image(const char *path);
ibc_status ibc_album_add(ibc_album *album, const char *path, const char *link, int64_t offset,
                         int64_t bytes);
ibc_status ibc_album_add_stray(ibc_album *album, const char *path);

/* Removes the entries whose path has been freed and set to NULL. */
void ibc_album_compact(ibc_album *album);

/* What the folders of an album mean. */
typedef struct {
    int skipped; /* folders at the start of every path, which tell nothing */
    int levels;  /* 0: no labels; 1: a class; 2: a group, then a class */
} ibc_album_tree;

/* Also removes the entries that are of another split, or in no class's folder. */
ibc_status ibc_album_find_tree(ibc_album *album, ibc_record *notes, ibc_album_tree *tree);

/* Copies `levels` of the path's folders, from the first that the tree does not skip. */
void ibc_album_folders(const ibc_album_tree *tree, const char *path, int levels, char *out);

#endif

/* What the folders above the images mean: [SPLIT/][GROUP/]CLASS/image. */
#include "input/image/image_list.h"

#include "base/numbers.h"
#include "base/warning.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char TRAINING[] = "train,training";

/* The rest of the path after `levels` folders, or the file's name if there are fewer. */
static const char *below(const char *path, int levels)
{
    for (const char *slash = NULL; levels > 0 && (slash = strchr(path, '/')); levels--)
        path = slash + 1;
    return path;
}

static int depth_of(const char *path)
{
    int depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

void ibc_album_folders(const ibc_album_tree *tree, const char *path, int levels, char *out)
{
    const char *start = below(path, tree->skipped);
    size_t length = (size_t)ibc_max(below(start, levels) - start - 1, 0);
    memcpy(out, start, length);
    out[length] = '\0';
}

/* Whether every image that lies so deep has a folder of one name at `level`, and any does. */
static bool all_share(const ibc_album *album, int level)
{
    const char *first = NULL;
    for (int64_t i = 0; i < album->count; i++) {
        const char *rest = below(album->entries[i].path, level);
        size_t length = strcspn(rest, "/");
        if (!rest[length])
            continue;
        first = first ? first : rest;
        if (strncmp(first, rest, length + 1) != 0)
            return false;
    }
    return first;
}

static bool starts_with_folder(const char *rest, const char *name, size_t length)
{
    return strncasecmp(rest, name, length) == 0 && rest[length] == '/';
}

/* Whether `rest` starts with a folder that is in `list`, whose items are set apart by commas. */
static bool is_in_one_of(const char *rest, const char *list)
{
    for (; *list; list += strspn(list, ",+")) {
        size_t length = strcspn(list, ",+");
        if (starts_with_folder(rest, list, length))
            return true;
        list += length;
    }
    return false;
}

static bool holds_splits(const ibc_album *album, int level)
{
    bool has_classes = false;
    for (int64_t i = 0; i < album->count; i++) {
        const char *rest = below(album->entries[i].path, level);
        if (strchr(rest, '/') &&
            !is_in_one_of(rest, "train,training,test,testing,val,valid,validation,dev,eval"))
            return false;
        has_classes = has_classes || depth_of(rest) > 1;
    }
    return has_classes;
}

static bool any_in(const ibc_album *album, int level, const char *list)
{
    for (int64_t i = 0; i < album->count; i++)
        if (is_in_one_of(below(album->entries[i].path, level), list))
            return true;
    return false;
}

static void leave_out(ibc_album_entry *entry)
{
    free(entry->path);
    entry->path = NULL;
}

static ibc_status keep_split(ibc_album *album, int level, const char *split)
{
    for (int64_t i = 0; i < album->count; i++) {
        bool wanted = false;
        for (int above = 0; above <= level; above++)
            wanted = wanted || is_in_one_of(below(album->entries[i].path, above), split);
        if (!wanted)
            leave_out(&album->entries[i]);
    }
    ibc_album_compact(album);
    if (album->count > 0)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: no folder of images at its top is named %s; check --split",
                    album->origin->name, split);
}

static int64_t count_loose(const ibc_album *album, int level)
{
    int64_t loose = 0;
    for (int64_t i = 0; i < album->count; i++)
        loose += depth_of(album->entries[i].path) <= level;
    return loose;
}

/* A cover picture beside the classes' folders is a stray. More than a few are data. */
static ibc_status leave_out_loose(ibc_album *album, int level, ibc_record *notes)
{
    int64_t loose = count_loose(album, level);
    bool first = true;
    for (int64_t i = 0; i < album->count; i++) {
        ibc_album_entry *entry = &album->entries[i];
        if (depth_of(entry->path) > level)
            continue;
        if (2 * loose >= album->count)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: %" PRId64 " images, such as %s, are in no class's folder; move "
                            "them, or pass --labels none",
                            album->origin->name, loose, entry->path);
        if (first)
            ibc_warn(notes, "images-left-out",
                     "images in no class's folder were left out: %" PRId64 ", such as %s", loose,
                     entry->path);
        first = false;
        leave_out(entry);
    }
    ibc_album_compact(album);
    return IBC_OK;
}

static ibc_status count_levels(const ibc_album *album, ibc_record *notes, ibc_album_tree *tree)
{
    int least = INT_MAX;
    int most = 0;
    for (int64_t i = 0; i < album->count; i++) {
        int depth = depth_of(album->entries[i].path) - tree->skipped;
        least = depth < least ? depth : least;
        most = depth > most ? depth : most;
    }
    /* A last folder of one name throughout, as in n01443537/images/, tells nothing. */
    if (least == most && most > 1 && all_share(album, tree->skipped + most - 1))
        least = --most;
    const char *asked = album->settings->folders ? album->settings->folders : "auto";
    bool grouped = strcmp(asked, "group/class") == 0;
    if (grouped ? least < 2 : strcmp(asked, "auto") == 0 && least > 1 && most > 2)
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "%s: the images lie %d to %d folders deep; pass --folders class to take the "
            "top folders as classes%s",
            album->origin->name, least, most, grouped ? "" : ", or --folders group/class");
    grouped = grouped || (strcmp(asked, "auto") == 0 && least == 2);
    tree->levels = grouped ? 2 : 1;
    ibc_record_append_text(notes, "input_notes", "%s",
                           grouped ? "the folders were read as GROUP/CLASS/image; --folders class "
                                     "takes the top ones as the classes"
                                   : "each top folder was taken as a class");
    return IBC_OK;
}

static int count_shared(const ibc_album *album, int level)
{
    while (all_share(album, level))
        level++;
    return level;
}

ibc_status ibc_album_find_tree(ibc_album *album, ibc_record *notes, ibc_album_tree *tree)
{
    *tree = (ibc_album_tree){.skipped = count_shared(album, 0)};
    const char *split = album->settings->split;
    if (!split && holds_splits(album, tree->skipped) && any_in(album, tree->skipped, TRAINING)) {
        split = TRAINING;
        ibc_warn(notes, "split-chosen",
                 "only the split 'train' is used; --split takes the name of another "
                 "folder, or all");
    }
    if (split && strcmp(split, "all") != 0) {
        IBC_TRY(keep_split(album, tree->skipped, split));
        tree->skipped = count_shared(album, 0);
    }
    if (holds_splits(album, tree->skipped)) {
        tree->skipped = count_shared(album, tree->skipped + 1);
        ibc_record_append_text(notes, "input_notes",
                               "the folders such as train and test were joined; --split picks one");
    }
    if (album->settings->unlabelled)
        return IBC_OK;
    if (count_loose(album, tree->skipped) == album->count) {
        ibc_record_append_text(notes, "input_notes",
                               "the images have no labels, as they are not in a folder per class");
        return IBC_OK;
    }
    IBC_TRY(leave_out_loose(album, tree->skipped, notes));
    return count_levels(album, notes, tree);
}

#include "input/image/folder_roles.h"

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

void ibc_folder_roles_copy(const ibc_folder_roles *roles, const char *path, int levels, char *out)
{
    const char *start = below(path, roles->skipped);
    size_t length = (size_t)ibc_max(below(start, levels) - start - 1, 0);
    memcpy(out, start, length);
    out[length] = '\0';
}

/* Whether every image that lies so deep has a folder of one name at `level`, and any does. */
static bool all_share(const ibc_image_list *list, int level)
{
    const char *first = NULL;
    for (int64_t i = 0; i < list->count; i++) {
        const char *rest = below(list->files[i].path, level);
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

static bool holds_splits(const ibc_image_list *list, int level)
{
    bool has_classes = false;
    for (int64_t i = 0; i < list->count; i++) {
        const char *rest = below(list->files[i].path, level);
        if (strchr(rest, '/') &&
            !is_in_one_of(rest, "train,training,test,testing,val,valid,validation,dev,eval"))
            return false;
        has_classes = has_classes || depth_of(rest) > 1;
    }
    return has_classes;
}

static bool any_in(const ibc_image_list *list, int level, const char *names)
{
    for (int64_t i = 0; i < list->count; i++)
        if (is_in_one_of(below(list->files[i].path, level), names))
            return true;
    return false;
}

static void leave_out(ibc_image_file *file)
{
    free(file->path);
    file->path = NULL;
}

static ibc_status keep_split(ibc_image_list *list, int level, const char *split)
{
    for (int64_t i = 0; i < list->count; i++) {
        bool wanted = false;
        for (int above = 0; above <= level; above++)
            wanted = wanted || is_in_one_of(below(list->files[i].path, above), split);
        if (!wanted)
            leave_out(&list->files[i]);
    }
    ibc_image_list_compact(list);
    if (list->count > 0)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: no folder of images at its top is named %s; check --split",
                    list->origin->name, split);
}

static int64_t count_loose(const ibc_image_list *list, int level)
{
    int64_t loose = 0;
    for (int64_t i = 0; i < list->count; i++)
        loose += depth_of(list->files[i].path) <= level;
    return loose;
}

/* A cover picture beside the classes' folders is a stray. More than a few are data. */
static ibc_status leave_out_loose(ibc_image_list *list, int level, ibc_record *notes)
{
    int64_t loose = count_loose(list, level);
    bool first = true;
    for (int64_t i = 0; i < list->count; i++) {
        ibc_image_file *file = &list->files[i];
        if (depth_of(file->path) > level)
            continue;
        if (2 * loose >= list->count)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: %" PRId64 " images, such as %s, are in no class's folder; move "
                            "them, or pass --labels none",
                            list->origin->name, loose, file->path);
        if (first)
            ibc_warn(notes, "images-left-out",
                     "images in no class's folder were left out: %" PRId64 ", such as %s", loose,
                     file->path);
        first = false;
        leave_out(file);
    }
    ibc_image_list_compact(list);
    return IBC_OK;
}

static ibc_status count_levels(const ibc_image_list *list, ibc_record *notes,
                               ibc_folder_roles *roles)
{
    int least = INT_MAX;
    int most = 0;
    for (int64_t i = 0; i < list->count; i++) {
        int depth = depth_of(list->files[i].path) - roles->skipped;
        least = depth < least ? depth : least;
        most = depth > most ? depth : most;
    }
    /* A last folder of one name throughout, as in n01443537/images/, tells nothing. */
    if (least == most && most > 1 && all_share(list, roles->skipped + most - 1))
        least = --most;
    const char *asked = list->settings->folders ? list->settings->folders : "auto";
    bool grouped = strcmp(asked, "group/class") == 0;
    if (grouped ? least < 2 : strcmp(asked, "auto") == 0 && least > 1 && most > 2)
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "%s: the images lie %d to %d folders deep; pass --folders class to take the "
            "top folders as classes%s",
            list->origin->name, least, most, grouped ? "" : ", or --folders group/class");
    grouped = grouped || (strcmp(asked, "auto") == 0 && least == 2);
    roles->levels = grouped ? 2 : 1;
    ibc_record_append_text(notes, "input_notes", "%s",
                           grouped ? "the folders were read as GROUP/CLASS/image; --folders class "
                                     "takes the top ones as the classes"
                                   : "each top folder was taken as a class");
    return IBC_OK;
}

static int count_shared(const ibc_image_list *list, int level)
{
    while (all_share(list, level))
        level++;
    return level;
}

ibc_status ibc_folder_roles_find(ibc_image_list *list, ibc_record *notes, ibc_folder_roles *roles)
{
    *roles = (ibc_folder_roles){.skipped = count_shared(list, 0)};
    const char *split = list->settings->split;
    if (!split && holds_splits(list, roles->skipped) && any_in(list, roles->skipped, TRAINING)) {
        split = TRAINING;
        ibc_warn(notes, "split-chosen",
                 "only the split 'train' is used; --split takes the name of another "
                 "folder, or all");
    }
    if (split && strcmp(split, "all") != 0) {
        IBC_TRY(keep_split(list, roles->skipped, split));
        roles->skipped = count_shared(list, 0);
    }
    if (holds_splits(list, roles->skipped)) {
        roles->skipped = count_shared(list, roles->skipped + 1);
        ibc_record_append_text(notes, "input_notes",
                               "the folders such as train and test were joined; --split picks one");
    }
    if (list->settings->unlabelled)
        return IBC_OK;
    if (count_loose(list, roles->skipped) == list->count) {
        ibc_record_append_text(notes, "input_notes",
                               "the images have no labels, as they are not in a folder per class");
        return IBC_OK;
    }
    IBC_TRY(leave_out_loose(list, roles->skipped, notes));
    return count_levels(list, notes, roles);
}

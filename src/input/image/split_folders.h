/* Folders of images that are splits, such as train and test, and not classes. All Local. */
#ifndef IBC_INPUT_IMAGE_SPLIT_FOLDERS_H
#define IBC_INPUT_IMAGE_SPLIT_FOLDERS_H

#include "input/image/image_list.h"

/* What the folders at one level are. */
typedef struct {
    bool is_split;
    bool is_only_splits; /* there is no other folder beside them */
    bool has_training;
} ibc_split_layout;

ibc_split_layout ibc_split_layout_at(const ibc_image_list *list, int level);

/* Keeps the images of the splits in `names`, which has commas between. A split is a folder of that
 * name at `level` or above, or failing that of its kind, as test_set is for test. */
ibc_status ibc_split_keep(ibc_image_list *list, int level, const char *names);

#endif

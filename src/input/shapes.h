/* Labelled points of known dimension. */
#ifndef IBC_INPUT_SHAPES_H
#define IBC_INPUT_SHAPES_H

#include "input/data_file/data_writer.h"
#include "input/progress.h"

typedef enum { IBC_SHAPE_SPHERE, IBC_SHAPE_CUBE, IBC_SHAPE_GAUSSIAN } ibc_shape;

typedef struct {
    ibc_shape shape;
    int64_t rows;
    int64_t dimension;
    int64_t features;
    int64_t classes;
    int64_t groups; /* 0 for none */
    bool bytes;     /* uint8 and not float32 */
    uint64_t seed;
    int threads;
    ibc_progress progress;
} ibc_shape_plan;

/* The least number of features: a sphere needs one more than its dimension. */
int64_t ibc_shape_coordinates(const ibc_shape_plan *plan);

/* Local. Gives the writer its layout and all the rows. */
ibc_status ibc_shape_write(const ibc_shape_plan *plan, ibc_data_writer *writer);

#endif

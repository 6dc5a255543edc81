/* The bodies of routines.h, included once by each routines_*.c. */
#include "kernel/bound_loops.h"
#include "kernel/candidate_loops.h"
#include "kernel/form_loops.h"
#include "kernel/image_loops.h"
#include "kernel/level_loops.h"
#include "kernel/row_loops.h"

#define ROUTINE_TABLE                                                                              \
    {                                                                                              \
        byte_distance, float_distance, double_distance, running_squares, form_distance,            \
            distance_range, widen, normalize, add_to_columns, hash, short_hash, summarize_bytes,   \
            summarize_floats, summarize_doubles, byte_moments, center_bytes, center_floats,        \
            center_doubles, quantize, quantize_fine, list_candidates, fine_distances, box_gaps,    \
            leaf_distances, leaf_gaps, node_gaps, leaf_near_child, count_shared_bits,              \
            quantize_level, sum_squares, insert_in_order, descend_level, add_byte_lines,           \
            mix_channels, pool_pixels, fold_lines, combine_lines, transpose_lines                  \
    }

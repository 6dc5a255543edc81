/* The stated limits on input. They are far above real use, and keep a damaged or hostile file from
 * taking the machine's memory or disk. */
#ifndef IBC_INPUT_LIMITS_H
#define IBC_INPUT_LIMITS_H

#include <stdint.h>

#define IBC_LIMIT_ROWS (INT64_C(1) << 40)
#define IBC_LIMIT_MATRIX_ROWS (INT64_C(1) << 27) /* of a .mtx, whose empty ones take no room */
#define IBC_LIMIT_FEATURES (INT64_C(1) << 24)
#define IBC_LIMIT_CLASSES (INT64_C(1) << 20) /* groups too */
#define IBC_LIMIT_TEXT_BYTES INT64_C(4096)
#define IBC_LIMIT_CATEGORIES (INT64_C(1) << 15) /* of one column */
#define IBC_LIMIT_LINE_BYTES (INT64_C(1) << 26)
#define IBC_LIMIT_ARRAYS (INT64_C(1) << 22) /* in one file */
#define IBC_LIMIT_CELL_ARRAYS INT64_C(256)  /* in one cell array of MATLAB's */

/* Compressed input may unpack to this many bytes, unless --max-unpacked says otherwise. */
#define IBC_LIMIT_UNPACKED_BYTES (INT64_C(1) << 40)

#endif

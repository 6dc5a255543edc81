#include "support/records.h"

#include "base/numbers.h"
#include "base/random.h"

#include <math.h>

enum { MAX_LENGTH = 3, MAX_VALUES = MAX_LENGTH * MAX_LENGTH * MAX_LENGTH };

static const char *const TEXTS[] = {"a",    "a/b", ".",    "..",        "",     "%2F",
                                    "100%", "/",   "=1+1", "<script>x", "任务", " \n\"'\\"};

static const char *random_text(ibc_random *random)
{
    return TEXTS[ibc_random_below(random, IBC_COUNT_OF(TEXTS))];
}

static void add_values(ibc_record *record, const char *key, ibc_value_type type, ibc_random *random)
{
    static const double ODD_REALS[] = {NAN, INFINITY, -INFINITY, -0.0, 0x1p-1074};
    int axes = (int)ibc_random_below(random, 4);
    int64_t shape[3];
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = ibc_random_below(random, MAX_LENGTH + 1);
    uint64_t bits[MAX_VALUES];
    double reals[MAX_VALUES];
    const char *texts[MAX_VALUES];
    for (int i = 0; i < MAX_VALUES; i++) {
        bits[i] = ibc_random_bits(random);
        reals[i] = bits[i] % 2 ? ibc_random_gaussian(random) : ODD_REALS[bits[i] / 2 % 5];
        texts[i] = random_text(random);
    }
    const void *values = type == IBC_VALUE_REAL ? (const void *)reals : (const void *)bits;
    ibc_record_set_array(record, key, type, type == IBC_VALUE_TEXT ? (const void *)texts : values,
                         axes, shape);
}

static void fill(ibc_record *record, ibc_random *random, int depth)
{
    for (int64_t left = ibc_random_below(random, 12); left > 0; left--) {
        const char *key = random_text(random);
        ibc_value_type type = (ibc_value_type)(1 + ibc_random_below(random, depth < 2 ? 5 : 4));
        if (type == IBC_VALUE_RECORD)
            fill(ibc_record_nest(record, key), random, depth + 1);
        else
            add_values(record, key, type, random);
    }
}

ibc_record *random_record(uint64_t seed)
{
    ibc_random random = ibc_random_start(seed, "record", 0);
    ibc_record *record = ibc_record_create();
    fill(record, &random, 0);
    return record;
}

#include "formula/conditions.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CLAUSE_BYTES = 80 };

ibc_conditions ibc_conditions_of(const ibc_record *result)
{
    ibc_conditions conditions = {NAN, NAN, ""};
    const char *convention = ibc_record_text(result, "convention");
    if (!ibc_record_type(result, "log10_bits") && !ibc_record_type(result, "log10_bits_lower"))
        return conditions;
    conditions.rows = ibc_record_real(result, "rows", NAN);
    conditions.error = ibc_record_real(result, "error", NAN);
    (void)snprintf(conditions.convention, sizeof conditions.convention, "%s",
                   convention ? convention : "");
    return conditions;
}

void ibc_condition_range_add(ibc_condition_range *range, ibc_conditions conditions)
{
    if (!range->started)
        *range = (ibc_condition_range){conditions, conditions, true};
    range->least.rows = fmin(range->least.rows, conditions.rows);
    range->most.rows = fmax(range->most.rows, conditions.rows);
    range->least.error = fmin(range->least.error, conditions.error);
    range->most.error = fmax(range->most.error, conditions.error);
    const char *name = conditions.convention;
    if (*name && (!*range->least.convention || strcmp(name, range->least.convention) < 0))
        memcpy(range->least.convention, name, sizeof conditions.convention);
    if (strcmp(name, range->most.convention) > 0)
        memcpy(range->most.convention, name, sizeof conditions.convention);
}

bool ibc_condition_range_warning(const ibc_condition_range *range,
                                 char text[IBC_CONDITION_WARNING_BYTES])
{
    const ibc_conditions *least = &range->least;
    const ibc_conditions *most = &range->most;
    char clauses[3][CLAUSE_BYTES] = {"", "", ""};
    int count = 0;
    if (least->rows < most->rows)
        (void)snprintf(clauses[count++], CLAUSE_BYTES, "the number of rows n (%.9g to %.9g)",
                       least->rows, most->rows);
    if (least->error < most->error)
        (void)snprintf(clauses[count++], CLAUSE_BYTES, "target error (%g to %g)", least->error,
                       most->error);
    if (strcmp(least->convention, most->convention) != 0)
        (void)snprintf(clauses[count++], CLAUSE_BYTES, "convention (%s, %s)", least->convention,
                       most->convention);
    static const char *const JOINTS[][2] = {{"", ""}, {"", ""}, {" and ", ""}, {", ", " and "}};
    (void)snprintf(text, IBC_CONDITION_WARNING_BYTES,
                   "these tasks differ in %s%s%s%s%s, so their difficulties are not like for like; "
                   "to compare them, give all the same --sample, --error and --convention",
                   clauses[0], JOINTS[count][0], clauses[1], JOINTS[count][1], clauses[2]);
    return count > 0;
}

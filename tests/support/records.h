/* Seeded records with every kind of value, and names that trouble file formats. */
#ifndef IBC_TESTS_RECORDS_H
#define IBC_TESTS_RECORDS_H

#include "base/record.h"

ibc_record *random_record(uint64_t seed);

#endif

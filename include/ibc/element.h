/* The types in which features can be given, in the machine's byte order. */
#ifndef IBC_ELEMENT_H
#define IBC_ELEMENT_H

typedef enum {
    IBC_UINT8 = 0,
    IBC_INT8 = 1,
    IBC_UINT16 = 2,
    IBC_INT16 = 3,
    IBC_UINT32 = 4,
    IBC_INT32 = 5,
    IBC_UINT64 = 6,
    IBC_INT64 = 7,
    IBC_FLOAT32 = 8,
    IBC_FLOAT64 = 9
} ibc_element;

#endif

/* The cheapest hash that parts keys a power of two apart: one multiplication. */
#pragma once

#include <stdint.h>

/* Only the high bits are well mixed. */
static inline uint32_t scatter(uint32_t key)
{
    return key * UINT32_C(0x9e3779b1);
}

/* An index below `places`, which is a power of two above 1. */
static inline uint32_t place_of(uint32_t key, uint32_t places)
{
    return scatter(key) / (UINT32_MAX / places + 1);
}

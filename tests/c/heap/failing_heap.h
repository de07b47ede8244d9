/* Stands between a test and the heap, the C library's own use of it included, and between the library and its arenas
 * and mappings. It counts what is live, and makes chosen requests fail. */
#pragma once

#include <stdbool.h>

/* Heap blocks and mappings. */
long live_allocations(void);

/* The next request fails whose call stack has not failed since `forget_failures`. With `for_good`, so do all after it.
 * One such failure for each round thus reaches every way to an allocation, in far fewer rounds than allocations. */
void arm_failure(bool for_good);
/* Gives whether a request failed. */
bool disarm_failure(void);
void forget_failures(void);

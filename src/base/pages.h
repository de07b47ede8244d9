/* Zeroed memory of which a page costs nothing until it is touched. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* NULL if there is no room. */
static inline void *tw_map_pages(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* For state that is touched all over, and would otherwise miss the TLB at every turn. */
static inline void *tw_map_huge_pages(size_t bytes) {
    void *memory = tw_map_pages(bytes);
    if (memory) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

/* `memory` may be NULL. */
static inline void tw_unmap_pages(void *memory, size_t bytes) {
    if (memory) {
        munmap(memory, bytes);
    }
}

/* Zeroed memory of which a page costs nothing until it is touched. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* NULL if there is no room. */
static inline void *tw_map_pages(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

enum { TW_HUGE_PAGE_BYTES = 2 << 20 };

static inline size_t tw_whole_huge_pages(size_t bytes) { return bytes + -bytes % TW_HUGE_PAGE_BYTES; }

/* For state that is touched all over, and would otherwise miss the TLB at every turn. */
static inline void *tw_map_huge_pages(size_t bytes) {
    void *memory = tw_map_pages(tw_whole_huge_pages(bytes));
    if (memory) {
        madvise(memory, tw_whole_huge_pages(bytes), MADV_HUGEPAGE);
    }
    return memory;
}

/* `memory` may be NULL. */
static inline void tw_unmap_pages(void *memory, size_t bytes) {
    if (memory) {
        munmap(memory, bytes);
    }
}

static inline void tw_unmap_huge_pages(void *memory, size_t bytes) {
    tw_unmap_pages(memory, tw_whole_huge_pages(bytes));
}

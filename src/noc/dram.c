#include "noc/dram.h"

#include <string.h>

#include "base/pages.h"

/* A virtual machine may take milliseconds to find a huge page, so a bank has none while it holds little. */
enum { SMALL_BYTES = TW_HUGE_PAGE_BYTES, FIRST_HUGE_BYTES = 16 << 20 };

/* Keeps the contents. NULL if there is no room. */
static void *grow(uint8_t *old, size_t mapped, size_t wanted) {
    if (mapped > SMALL_BYTES) {
        void *moved = mremap(old, mapped, wanted, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? NULL : moved;
    }
    void *made = wanted > SMALL_BYTES ? tw_map_huge_pages(wanted) : tw_map_pages(wanted);
    if (made && old) {
        memcpy(made, old, mapped);
        tw_unmap_pages(old, mapped);
    }
    return made;
}

uint8_t *tw_dram_bytes(tw_dram *dram, uint32_t bank, uint32_t bytes) {
    uint8_t *old = dram->banks[bank].bytes;
    if (old && bytes <= dram->banks[bank].mapped) {
        return old;
    }
    size_t wanted = bytes > SMALL_BYTES ? FIRST_HUGE_BYTES : SMALL_BYTES;
    while (wanted < bytes) {
        wanted *= 2;
    }
    uint8_t *grown = grow(old, dram->banks[bank].mapped, wanted);
    if (grown) {
        dram->banks[bank].bytes = grown;
        dram->banks[bank].mapped = wanted;
    }
    return grown;
}

void tw_dram_free(tw_dram *dram) {
    for (size_t bank = 0; bank < TW_MAX_DRAM_BANKS; ++bank) {
        tw_unmap_pages(dram->banks[bank].bytes, dram->banks[bank].mapped);
    }
}

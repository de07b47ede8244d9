#include "noc/dram.h"

#include "base/pages.h"

enum { FIRST_BYTES = 16 << 20 };

uint8_t *tw_dram_bytes(tw_dram *dram, uint32_t bank, uint32_t bytes) {
    uint8_t *old = dram->banks[bank].bytes;
    if (old && bytes <= dram->banks[bank].mapped) {
        return old;
    }
    size_t wanted = FIRST_BYTES;
    while (wanted < bytes) {
        wanted *= 2;
    }
    void *grown = old ? mremap(old, dram->banks[bank].mapped, wanted, MREMAP_MAYMOVE) : tw_map_pages(wanted);
    if (!grown || grown == MAP_FAILED) {
        return NULL;
    }
    madvise(grown, wanted, MADV_HUGEPAGE);
    dram->banks[bank].bytes = grown;
    dram->banks[bank].mapped = wanted;
    return grown;
}

void tw_dram_free(tw_dram *dram) {
    for (size_t bank = 0; bank < TW_MAX_DRAM_BANKS; ++bank) {
        tw_unmap_pages(dram->banks[bank].bytes, dram->banks[bank].mapped);
    }
}

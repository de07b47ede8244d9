/* Small programs, each with a fault that its second argument turns on. The first chooses the program. */
#include "tt_metal/hw/api.h"

API void ignore(uint32_t value) { __asm__ volatile("" : : "r"(value)); }

static inline __attribute__((always_inline)) void fill_page(counts *own, uint32_t page) {
    noc_async_read(own, DRAM, 0, cb_address(0) + page * PAGE_BYTES, PAGE_BYTES);
}

static __attribute__((noipa)) void push_early(counts own, uint32_t self, uint32_t is_faulty) {
    if (self == NCRISC) {
        cb_reserve_back(0, 1);
        fill_page(&own, 0);
        if (!is_faulty) {
            ncrisc_noc_reads_flushed(&own);
        }
        cb_push_back(0, 1); /* the early push */
        ncrisc_noc_reads_flushed(&own);
    } else if (self == BRISC) {
        cb_wait_front(0, 1);
        cb_pop_front(0, 1);
    }
}

/* Both pages have long been pushed when the wait begins. */
static __attribute__((noipa)) void wait_for_too_few(uint32_t self, uint32_t is_faulty) {
    for (uint32_t page = 0; self == NCRISC && page < 2; page++) {
        cb_reserve_back(0, 1);
        WORD(cb_address(0) + page * PAGE_BYTES) = 7;
        cb_push_back(0, 1);
    }
    if (self == BRISC) {
        pause(2000);
        cb_wait_front(0, 2 - is_faulty);
        ignore(WORD(cb_address(0) + PAGE_BYTES)); /* the second page */
    }
}

static __attribute__((noipa)) void reuse_source(counts own, uint32_t self, uint32_t is_faulty) {
    if (self == BRISC) {
        WORD(cb_address(0)) = 1;
        noc_async_write(&own, cb_address(0), DRAM, 0, 4, 1);
        if (!is_faulty) {
            ncrisc_noc_nonposted_writes_sent(&own);
        }
        WORD(cb_address(0)) = 2; /* the next value */
        ncrisc_noc_nonposted_writes_flushed(&own);
    }
}

/* The flag has long reached 2 when the wait begins. */
static __attribute__((noipa)) void wait_for_too_little(counts own, uint32_t core, uint32_t is_faulty) {
    for (uint32_t round = 1; core == 0 && round <= 2; round++) {
        WORD(cb_address(1)) = round;
        noc_async_write(&own, cb_address(1), CORE(1), cb_address(0) + 16 * round, 4, 1);
        noc_async_write(&own, cb_address(1), CORE(1), semaphore(0), 4, 1);
        ncrisc_noc_nonposted_writes_flushed(&own);
    }
    if (core == 1) {
        pause(4000);
        noc_semaphore_wait_min(semaphore(0), 2 - is_faulty);
        ignore(WORD(cb_address(0) + 32)); /* the second round */
    }
}

static __attribute__((noipa)) void miscount(counts own, uint32_t is_faulty) {
    WORD(cb_address(0)) = 1;
    noc_async_write(&own, cb_address(0), CORE(1) << 12 | CORE(2), cb_address(0), 4, 2 + is_faulty); /* the multicast */
    ncrisc_noc_nonposted_writes_flushed(&own);
}

static __attribute__((noipa)) void push_too_few(uint32_t self, uint32_t is_faulty) {
    if (self == TRISC2) {
        llk_push_tiles(1, 2 - is_faulty); /* the short push */
    } else if (self == BRISC) {
        cb_wait_front(1, 2); /* the wait for both */
    }
}

static __attribute__((noipa)) void use_missing_argument(uint32_t is_faulty) {
    const uint32_t missing = argument(2);
    if (is_faulty) {
        WORD(cb_address(0) + (missing & 4)) = 0; /* the missing offset */
    }
}

static __attribute__((noipa)) void matmul_init(void) { _llk_math_matmul_init_(); }

static __attribute__((noipa)) void multiply(uint32_t self, uint32_t lacks_init, uint32_t lacks_dest) {
    if (self == TRISC1) {
        compute_start_up();
        _llk_math_reduce_init_();
        if (!lacks_init) {
            matmul_init();
        }
        if (!lacks_dest) {
            tile_regs_acquire();
        }
        _llk_math_matmul_(); /* the product */
        tile_regs_commit();
    }
}

void program(uint32_t self, uint32_t core) {
    const counts own = start_up();
    const uint32_t twin = argument(0);
    const uint32_t is_faulty = argument(1);
    if (twin == WAIT_FOR_TOO_LITTLE && self == BRISC) {
        wait_for_too_little(own, core, is_faulty);
    } else if (core != 0) {
        return;
    } else if (twin == PUSH_EARLY) {
        push_early(own, self, is_faulty);
    } else if (twin == WAIT_FOR_TOO_FEW) {
        wait_for_too_few(self, is_faulty);
    } else if (twin == REUSE_SOURCE) {
        reuse_source(own, self, is_faulty);
    } else if (twin == MISCOUNT && self == BRISC) {
        miscount(own, is_faulty);
    } else if (twin == PUSH_TOO_FEW) {
        push_too_few(self, is_faulty);
    } else if (twin == USE_MISSING_ARGUMENT && self == BRISC) {
        use_missing_argument(is_faulty);
    } else if (twin == LACK_INIT || twin == LACK_DEST) {
        multiply(self, twin == LACK_INIT && is_faulty, twin == LACK_DEST && is_faulty);
    }
}

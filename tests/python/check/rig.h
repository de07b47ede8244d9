// Short forms for the kernels of the checker's tests. rig.py supplies the arguments.
#pragma once

#define bug (get_common_arg_val<uint32_t>(0) != 0)
#define test_case get_common_arg_val<uint32_t>(3)
#define me get_arg_val<uint32_t>(0)

constexpr uint32_t TILE = 2048;

#ifdef COMPILE_FOR_TRISC
#include "api/compute/bcast.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/eltwise_unary/rsqrt.h"
#include "api/compute/eltwise_unary/sqrt.h"
#include "api/compute/matmul.h"
#include "api/compute/pack_untilize.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"
#include "api/compute/transpose.h"
#include "api/compute/xlogy.h"

// Ends an acquire by appending Dest 0 to a CB.
ALWI void emit(uint32_t cb = 16) {
    tile_regs_commit();
    cb_reserve_back(cb, 1);
    tile_regs_wait();
    pack_tile(0, cb);
    tile_regs_release();
    cb_push_back(cb, 1);
}
#else
#define input TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(1))
#define output TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(2))

inline volatile uint32_t *word(uint32_t address) { return reinterpret_cast<volatile uint32_t *>(address); }
inline volatile uint32_t *semaphore(uint32_t id) { return word(get_semaphore(id)); }
inline uint32_t at(uint32_t cb) { return get_write_ptr(cb); }

// Core n is logical (n, 0).
inline uint64_t on(uint32_t core, uint32_t address) { return get_noc_addr(core + 1, 2, address); }
inline uint64_t on_all(uint32_t first, uint32_t last, uint32_t address) {
    return get_noc_multicast_addr(first + 1, 2, last + 1, 2, address);
}

FORCE_INLINE void signal(uint32_t core, uint32_t id = 0) {
    noc_semaphore_inc(on(core, get_semaphore(id)), 1);
    noc_async_atomic_barrier();
}

FORCE_INLINE void await(uint32_t count = 1, uint32_t id = 0) { noc_semaphore_wait_min(semaphore(id), count); }

// Takes about as many cycles, and orders nothing.
inline void idle(uint32_t cycles) {
    for (uint32_t i = 0; i < cycles / 2; ++i) {
        asm volatile("");
    }
}

FORCE_INLINE void fetch(uint32_t address, uint32_t page = 0) {
    noc_async_read_page(page, input, address);
    noc_async_read_barrier();
}

FORCE_INLINE void feed(uint32_t cb, uint32_t page = 0) {
    cb_reserve_back(cb, 1);
    fetch(get_write_ptr(cb), page);
    cb_push_back(cb, 1);
}

FORCE_INLINE void publish(uint32_t address, uint32_t page = 0) {
    noc_async_write_page(page, output, address);
    noc_async_write_barrier();
}

FORCE_INLINE void drain(uint32_t cb = 16, uint32_t page = 0) {
    cb_wait_front(cb, 1);
    publish(get_read_ptr(cb), page);
    cb_pop_front(cb, 1);
}
#endif

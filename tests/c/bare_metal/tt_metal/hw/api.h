/* A small kernel API with the vendor's names, in a folder that counts as the vendor's. */
#pragma once

#include "bare_metal.h"
#include "tensix_opcodes.h"
#include "twins.h"

#define API static inline __attribute__((always_inline))

enum { DEST_SEMAPHORE = 1, WHILE_FULL = 2, ALL_UNITS = 0x1FF };

/* What the kernel expects of NoC 0's counters. */
typedef struct {
    uint32_t reads, writes_sent, writes_acked;
} counts;

API uint32_t argument(uint32_t index) { return WORD(ARGUMENTS + 4 * index); }
API uint32_t cb_address(uint32_t cb) { return CBS + cb * CB_PAGES * PAGE_BYTES; }
API uint32_t semaphore(uint32_t id) { return SEMAPHORES + 16 * id; }

API counts start_up(void) {
    const counts now = {COUNTER(0, READ_REPLIES), COUNTER(0, WRITES_SENT), COUNTER(0, WRITE_ACKS)};
    AWAIT(BYTE(GO_BYTE) == GO_RUN);
    return now;
}

API void cb_wait_front(uint32_t operand, uint32_t pages) {
    const uint32_t popped = WORD(CB_POPPED(operand));
    AWAIT((uint16_t)(WORD(CB_PUSHED(operand)) - popped) >= pages);
}

API void cb_reserve_back(uint32_t operand, uint32_t pages) {
    const uint32_t pushed = WORD(CB_PUSHED(operand));
    AWAIT((uint16_t)(CB_PAGES - (pushed - WORD(CB_POPPED(operand)))) >= pages);
}

API void cb_push_back(uint32_t operand, uint32_t pages) { WORD(CB_PUSHED(operand)) += pages; }
API void cb_pop_front(uint32_t operand, uint32_t pages) { WORD(CB_POPPED(operand)) += pages; }

API void send(uint32_t from, uint32_t from_tile, uint32_t to, uint32_t to_tile, uint32_t control, uint32_t bytes) {
    NIU(0, 0) = from;
    NIU(0, 8) = from_tile;
    NIU(0, 12) = to;
    NIU(0, 20) = to_tile;
    NIU(0, 28) = control;
    NIU(0, 32) = bytes;
    NIU(0, 64) = 1;
}

API void noc_async_read(counts *own, uint32_t tile, uint32_t from, uint32_t to, uint32_t bytes) {
    send(from, tile, to, HERE, READ, bytes);
    own->reads++;
}

/* More than one receiver makes it a multicast, from the tile in the high half of `tile`. */
API void noc_async_write(counts *own, uint32_t from, uint32_t tile, uint32_t to, uint32_t bytes, uint32_t receivers) {
    send(from, HERE, to, tile, WRITE | ANSWERED | (tile >> 12 ? MULTICAST : 0), bytes);
    own->writes_sent++;
    own->writes_acked += receivers;
}

API void ncrisc_noc_reads_flushed(const counts *own) { AWAIT(COUNTER(0, READ_REPLIES) == own->reads); }
API void ncrisc_noc_nonposted_writes_sent(const counts *own) { AWAIT(COUNTER(0, WRITES_SENT) == own->writes_sent); }
API void ncrisc_noc_nonposted_writes_flushed(const counts *own) { AWAIT(COUNTER(0, WRITE_ACKS) == own->writes_acked); }

API void noc_semaphore_wait_min(uint32_t address, uint32_t value) { AWAIT(WORD(address) >= value); }

/* ---- Compute. The MOP of every operation does nothing. ---- */

API void program_mop(void) {
    for (uint32_t word = 0; word < 9; word++) {
        WORD(0xFFB80000 + 4 * word) = word < 2 ? 1 : NOP;
    }
}

API void compute_start_up(void) { PUSH = SEMINIT(2, 0, DEST_SEMAPHORE); }
API void tile_regs_acquire(void) { PUSH = SEMWAIT(ALL_UNITS, DEST_SEMAPHORE, WHILE_FULL); }
API void tile_regs_commit(void) { PUSH = SEMPOST(DEST_SEMAPHORE); }

API void _llk_math_reduce_init_(void) { program_mop(); }
API void _llk_math_matmul_init_(void) { program_mop(); }
API void _llk_math_matmul_(void) { PUSH = MOP(1, 0); }

/* For the first push of a CB. */
API void llk_push_tiles(uint32_t operand, uint32_t pages) {
    PUSH = SETDMAREG(8, pages);
    PUSH = STOREREG(4, CB_PUSHED(operand));
}

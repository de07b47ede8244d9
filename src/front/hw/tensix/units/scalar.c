/* The scalar unit and the mover. They hold their thread until they are done, but for the latency of an access. */
#include <string.h>

#include "front/hw/tensix/control/control.h"

enum { BLOCK_BYTES = 16 };

#define REGISTERS 0xFFB00000U

static uint32_t low_bits(uint32_t count) { return count ? UINT32_MAX >> (32 - count) : 0; }

static void write_half(tw_coprocessor *c, tw_thread *thread, uint32_t half, uint32_t value) {
    const uint32_t shift = half % 2 * 16;
    write_gpr(c, thread, half / 2, (thread->gprs[half / 2] & ~(0xFFFFU << shift)) | (value & 0xFFFF) << shift,
              thread->cycle + 1);
}

bool tw_issue_set_gpr(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    if (bits_at(instruction, 7, 1)) {
        return tw_refuse(c, "SetSignalsMode, which reads the packer's status, is not modelled");
    }
    write_half(c, thread, bits_at(instruction, 0, 7), instruction >> 8);
    return true;
}

bool tw_issue_calculate(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t a = thread->gprs[bits_at(instruction, 0, 6)];
    const uint32_t b =
        bits_at(instruction, 23, 1) ? bits_at(instruction, 6, 6) : thread->gprs[bits_at(instruction, 6, 6)];
    const uint32_t mode = bits_at(instruction, 18, 2);
    if (mode == 3) {
        return tw_refuse(c, "operation 3 is undefined");
    }
    /* By opcode from ADDDMAREG on, and then by mode. */
    const uint32_t results[][3] = {{a + b},
                                   {a - b},
                                   {(a & 0xFFFF) * (b & 0xFFFF)},
                                   {a & b, a | b, a ^ b},
                                   {a << (b & 31), a >> (b & 31)},
                                   {(a > b), (a < b), a == b}};
    thread->cycle += TW_TENSIX_SCALAR_ARITHMETIC - 1;
    write_gpr(c, thread, bits_at(instruction, 12, 6), results[opcode_of(instruction) - TW_OP_ADDDMAREG][mode],
              thread->cycle + 1);
    return true;
}

/* Returns the cycle at which the access takes effect. */
static uint64_t begin_access(tw_thread *thread, uint32_t cycles) {
    thread->cycle += cycles - 1;
    thread->done_at[TW_UNIT_SCALAR] = thread->cycle + TW_TENSIX_SCALAR_ACCESS_LATENCY;
    return thread->done_at[TW_UNIT_SCALAR];
}

/* NULL if it is refused. */
static uint8_t *reach_l1(tw_coprocessor *c, uint64_t address, uint32_t bytes, bool writes, uint64_t cycle) {
    if (!in_l1(c, address, bytes)) {
        return NULL;
    }
    close_record(c);
    return c->env.l1(c->owner, (uint32_t)address, bytes, writes, cycle);
}

static bool access_register(tw_coprocessor *c, tw_thread *thread, uint32_t address, uint32_t gpr, bool stores) {
    const uint64_t cycle = begin_access(thread, TW_TENSIX_SCALAR_ACCESS);
    uint32_t value = thread->gprs[gpr];
    close_record(c); /* a store may tell another core that a pack is done */
    if (stores ? !c->env.store_register(c->owner, c->origin, address, value, cycle)
               : !c->env.load_register(c->owner, c->origin, address, &value, cycle)) {
        return tw_refuse(c, "the register at 0x%08x is not modelled", address);
    }
    if (!stores) {
        write_gpr(c, thread, gpr, value, cycle);
    }
    return true;
}

bool tw_issue_register(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    return access_register(c, thread, REGISTERS + 4 * bits_at(instruction, 0, 18), bits_at(instruction, 18, 6),
                           opcode_of(instruction) == TW_OP_STOREREG);
}

/* LOADIND and STOREIND. */
bool tw_issue_indirect(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    static const uint8_t steps[] = {0, 2, 4, BLOCK_BYTES};
    static const uint8_t sizes[] = {BLOCK_BYTES, 4, 2, 1};
    const bool stores = opcode_of(instruction) == TW_OP_STOREIND;
    const bool to_l1 = !stores || bits_at(instruction, 23, 1);
    if (!to_l1 && bits_at(instruction, 21, 2) != 2) {
        return tw_refuse(c, "a store to SrcA or SrcB is not modelled");
    }
    const uint32_t half = bits_at(instruction, 14, 7);
    const uint32_t offset = bits_at(thread->gprs[half / 2], half % 2 * 16, 16);
    const uint32_t base = thread->gprs[bits_at(instruction, 0, 6)];
    const uint32_t stepped = offset + steps[bits_at(instruction, 12, 2)];
    uint32_t gpr = bits_at(instruction, 6, 6);
    if (!to_l1) {
        const bool stored =
            access_register(c, thread, REGISTERS + ((base + offset / BLOCK_BYTES) & 0xFFFFC), gpr, true);
        write_half(c, thread, half, stepped);
        return stored;
    }
    write_half(c, thread, half, stepped);
    const uint32_t bytes = sizes[bits_at(instruction, stores ? 21 : 22, 2)];
    const uint64_t cycle = begin_access(thread, TW_TENSIX_SCALAR_ACCESS);
    uint8_t *at = reach_l1(c, ((uint64_t)base * BLOCK_BYTES + offset) / bytes * bytes, bytes, stores, cycle);
    gpr &= bytes == BLOCK_BYTES ? ~3U : ~0U;
    if (at && stores) {
        memcpy(at, &thread->gprs[gpr], bytes);
    }
    for (uint32_t done = 0; at && !stores && done < bytes; done += 4, gpr++) {
        uint32_t value = thread->gprs[gpr];
        memcpy(&value, at + done, bytes < 4 ? bytes : 4);
        write_gpr(c, thread, gpr, value, cycle);
    }
    return at != NULL;
}

static uint8_t *reach_block(tw_coprocessor *c, const tw_thread *thread, uint32_t instruction, uint64_t cycle) {
    return reach_l1(c, (uint64_t)thread->gprs[bits_at(instruction, 0, 6)] * BLOCK_BYTES, BLOCK_BYTES, true, cycle);
}

/* ATSWAP is a store of some halves of a block. */
bool tw_issue_swap(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    uint8_t *block = reach_block(c, thread, instruction, begin_access(thread, TW_TENSIX_SCALAR_ACCESS));
    const uint32_t gpr = bits_at(instruction, 6, 6);
    for (uint32_t half = 0; block && half < BLOCK_BYTES / 2; half++) {
        const uint32_t from = (gpr & ~3U) + half / 2;
        const bool is_blank = bits_at(instruction, 22, 1) && from != gpr;
        const uint16_t value = is_blank ? 0 : (uint16_t)(thread->gprs[from] >> half % 2 * 16);
        if (bits_at(instruction, 14 + half, 1)) {
            memcpy(block + 2 * half, &value, sizeof value);
        }
    }
    return block != NULL;
}

/* Whether a FIFO, whose read and write counts are the block's first words, can be pushed or popped. */
static bool fifo_is_ready(const uint32_t *words, bool pushes, uint32_t width) {
    const uint32_t filled = words[1] - words[0];
    return pushes ? !filled || filled % (1U << (width - 1) % 16) : filled;
}

/* ATINCGET, ATINCGETPTR and ATCAS. */
bool tw_issue_atomic(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    const uint32_t opcode = opcode_of(instruction);
    const uint64_t cycle =
        begin_access(thread, opcode == TW_OP_ATINCGET ? TW_TENSIX_SCALAR_ACCESS : TW_TENSIX_SCALAR_RETRYING_ACCESS);
    uint8_t *block = reach_block(c, thread, instruction, cycle);
    if (!block) {
        return false;
    }
    uint32_t words[BLOCK_BYTES / 4];
    memcpy(words, block, sizeof words);
    const uint32_t index = bits_at(instruction, 12, 2);
    const uint32_t gpr = bits_at(instruction, 6, 6);
    const uint32_t old = words[index];
    uint32_t value = old + thread->gprs[gpr];
    uint32_t mask = low_bits(bits_at(instruction, 14, 5) + 1);
    bool succeeds = true;
    if (opcode == TW_OP_ATCAS) {
        succeeds = old == bits_at(instruction, 14, 4);
        value = bits_at(instruction, 18, 4);
        mask = UINT32_MAX;
    } else if (opcode == TW_OP_ATINCGETPTR) {
        succeeds = fifo_is_ready(words, index & 1, bits_at(instruction, 14, 4));
        value = old + ((uint32_t)!bits_at(instruction, 22, 1) << bits_at(instruction, 18, 4));
        mask = low_bits(bits_at(instruction, 14, 4));
    }
    if (!succeeds) {
        return tw_refuse(c, "it would retry until L1 changes, which is not modelled");
    }
    value = (value & mask) | (old & ~mask);
    memcpy(block + sizeof value * index, &value, sizeof value);
    if (opcode != TW_OP_ATCAS) {
        write_gpr(c, thread, gpr, old, cycle);
    }
    return true;
}

bool tw_issue_mover(tw_coprocessor *c, tw_thread *thread, uint32_t instruction) {
    enum { SOURCE = 88, DESTINATION, SIZE, CLEARS = 0, COPIES = 3 };
    (void)instruction;
    const uint32_t *config = thread->config;
    const uint32_t direction = bits_at(config[SIZE], 30, 2);
    const uint32_t bytes = bits_at(config[SIZE], 0, 16) * BLOCK_BYTES;
    if (direction != CLEARS && direction != COPIES) {
        return tw_refuse(c, "a move to the configuration (REG6_Transfer_direction %u) is not modelled", direction);
    }
    uint64_t *done_at = &thread->done_at[TW_UNIT_MOVER];
    delay_until(&thread->cycle, *done_at);
    *done_at = thread->cycle + bytes / TW_TENSIX_MOVER_BYTES_PER_CYCLE + TW_TENSIX_SCALAR_ACCESS_LATENCY;
    uint8_t *to = reach_l1(c, (uint64_t)config[DESTINATION] * BLOCK_BYTES, bytes, true, *done_at);
    if (to && direction == CLEARS) {
        memset(to, 0, bytes);
        return true;
    }
    const uint8_t *from = to ? reach_l1(c, (uint64_t)config[SOURCE] * BLOCK_BYTES, bytes, false, thread->cycle) : NULL;
    return from && memmove(to, from, bytes);
}

/* A coprocessor with a small L1, and the few lines of set-up that move data through it.
 * Encodings and field positions are written out here from the ISA documents, not taken from the model. */
#pragma once

#include "front/hw/tensix/datapath/datapath.h"

enum { RIG_L1_BYTES = 0x8000, RIG_RECORDS = 256 };
enum { UNPACK = TW_TENSIX_TRISC0, MATH = TW_TENSIX_TRISC1, PACK = TW_TENSIX_TRISC2 };
enum { SRC_A, SRC_B };
enum { FP32, FP16, BFP8_A, BFP4_A, TF32, BF16, BFP8, BFP4, INT32, INT16, FP8, BFP2_A, INT8 = 14, BFP2 };

#define OP(opcode, operands) ((uint32_t)(opcode) << 24 | (uint32_t)(operands))
#define NOP OP(0x02, 0)
#define MOP(template, operands) OP(0x01, (template) << 23 | (operands))
#define REPLAY(first, count, flags) OP(0x04, (first) << 14 | (count) << 4 | (flags))
#define MOVD2A(low, src, four, dest) OP(0x08, (low) << 23 | (src) << 17 | (four) << 13 | (dest))
#define MOVD2B(low, src, four, dest) OP(0x0A, (low) << 23 | (src) << 17 | (four) << 13 | (dest))
#define ZEROACC(extent, words, where) OP(0x10, (extent) << 19 | (words) << 18 | (where))
#define MOVA2D(low, src, eight, dest) OP(0x12, (low) << 23 | (src) << 17 | (eight) << 13 | (dest))
#define MOVB2D(low, src, mode, dest) OP(0x13, (low) << 23 | (src) << 17 | (mode) << 11 | (dest))
#define MVMUL(dest) OP(0x26, dest)
#define ELWMUL(broadcast, dest) OP(0x27, (broadcast) << 19 | (dest))
#define ELWADD(adds, broadcast, dest) OP(0x28, (adds) << 21 | (broadcast) << 19 | (dest))
#define ELWSUB(adds, broadcast, dest) OP(0x30, (adds) << 21 | (broadcast) << 19 | (dest))
#define GMPOOL(argmax, dest) OP(0x33, 1 << 19 | (argmax) << 14 | (dest))
#define SETRWC(flips, chosen) OP(0x37, (flips) << 22 | (chosen))
#define INCRWC(a, b) OP(0x38, (b) << 10 | (a) << 6)
#define PACR(ports, last) OP(0x41, (ports) << 8 | (last))
#define UNPACR(src, hands_over) OP(0x42, (src) << 23 | 1 << 7 | (hands_over) << 6 | 1)
#define CLEAR_AND_HAND_OVER(src) OP(0x43, (src) << 23 | 0x121)
#define SETDMAREG(half, value) OP(0x45, (value) << 8 | (half))
#define SETADC(units, channel, axis, value) OP(0x50, (units) << 21 | (channel) << 20 | (axis) << 18 | (value))
#define SETADCXX(units, first, last) OP(0x5E, (units) << 21 | (last) << 10 | (first))
#define STOREREG(gpr, address) OP(0x67, (gpr) << 18 | ((address)&0xFFFFF) / 4)
#define STALLWAIT(holds, conditions) OP(0xA2, (holds) << 15 | (conditions))
#define SEMINIT(max, value, index) OP(0xA3, (max) << 20 | (value) << 16 | 4 << (index))
#define SEMPOST(index) OP(0xA4, 4 << (index))
#define SEMGET(index) OP(0xA5, 4 << (index))
#define SEMWAIT(holds, index, conditions) OP(0xA6, (holds) << 15 | 4 << (index) | (conditions))
#define SETC16(word, value) OP(0xB2, (word) << 16 | (value))

typedef struct {
    tw_coprocessor *coprocessor;
    uint64_t cycle; /* of every access */
    /* Runs each record at once, with all of L1 outside its declared range inverted, and checks that it stays so. */
    bool checks_ranges;
    char refusal[400];
    uint32_t wakes[4];
    uint64_t woken_at[4];
    uint32_t stores; /* by the scalar unit, to registers */
    uint32_t stored_address, stored_values[64];
    uint64_t stored_at;
    uint64_t records_run;
    uint32_t queued;
    tw_tensix_record queue[RIG_RECORDS];
    uint8_t *l1; /* on the heap, so that the sanitizer guards its ends */
} tensix_rig;

void tensix_rig_start(tensix_rig *rig, tw_simd simd, bool plain);
void tensix_rig_end(tensix_rig *rig);
void tensix_rig_run_records(tensix_rig *rig);

tw_tensix_reply tensix_push(tensix_rig *rig, uint32_t client, uint32_t instruction);
tw_tensix_reply tensix_load(tensix_rig *rig, uint32_t client, uint32_t address);
tw_tensix_reply tensix_store(tensix_rig *rig, uint32_t client, uint32_t address, uint32_t value);

/* These fail the test unless all is done. */
void tensix_run(tensix_rig *rig, uint32_t client, const uint32_t *instructions, size_t count);
void tensix_configure(tensix_rig *rig, uint32_t word, uint32_t mask, uint32_t value);
uint32_t tensix_gpr(tensix_rig *rig, uint32_t client, uint32_t index);

#define TENSIX_RUN(rig, client, ...) \
    tensix_run(rig, client, (const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / sizeof(uint32_t))

/* Sets an unpacker up for a tile of `datums` at `address`, to the start of its bank or of Dest. */
void tensix_aim_unpacker(tensix_rig *rig, uint32_t src, uint32_t from, uint32_t to, bool to_dest, uint32_t address,
                         uint32_t datums);

/* `read_control` is PCK_DEST_RD_CTRL. Exponents take 64 bytes. */
void tensix_aim_packer(tensix_rig *rig, uint32_t read_control, uint32_t through, uint32_t to, uint32_t address);

/* Packs a multiple of four rows as one tile, and runs the records. */
void tensix_pack(tensix_rig *rig, uint32_t first_row, uint32_t rows);

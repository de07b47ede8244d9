/* Tensix encodings, written out from the ISA documents and not taken from the model. */
#pragma once

#include <stdint.h>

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

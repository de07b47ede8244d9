/* What passes from the SFPU's control side to its datapath, and the datapath's state. */
#pragma once

#include <stdalign.h>
#include <stdint.h>

enum { TW_SFPU_FIRST_OPCODE = 0x70, TW_SFPU_LANES = 32, TW_SFPU_COLUMNS = 8, TW_SFPU_FLAG_STACK = 8 };

#define TW_SFPU_ALL_LANES 0xFFFFFFFFU

/* The lanes form four rows of eight. This gives all the lanes of a set of columns. */
static inline uint32_t tw_sfpu_lanes_of_columns(uint32_t columns) { return columns * 0x01010101U; }

typedef enum {
    /* The instructions, in the order of their opcodes. */
    TW_SFPLOAD,
    TW_SFPLOADI,
    TW_SFPSTORE,
    TW_SFPLUT,
    TW_SFPMULI,
    TW_SFPADDI,
    TW_SFPDIVP2,
    TW_SFPEXEXP,
    TW_SFPEXMAN,
    TW_SFPIADD,
    TW_SFPSHFT,
    TW_SFPSETCC,
    TW_SFPMOV,
    TW_SFPABS,
    TW_SFPAND,
    TW_SFPOR,
    TW_SFPNOT,
    TW_SFPLZ,
    TW_SFPSETEXP,
    TW_SFPSETMAN,
    TW_SFPMAD,
    TW_SFPADD,
    TW_SFPMUL,
    TW_SFPPUSHC,
    TW_SFPPOPC,
    TW_SFPSETSGN,
    TW_SFPENCC,
    TW_SFPCOMPC,
    TW_SFPTRANSP,
    TW_SFPXOR,
    TW_SFPSTOCHRND,
    TW_SFPNOP,
    TW_SFPCAST,
    TW_SFPCONFIG,
    TW_SFPSWAP,
    TW_SFPLOADMACRO,
    TW_SFPSHFT2,
    TW_SFPLUTFP32,
    TW_SFPLE,
    TW_SFPGT,
    TW_SFPMUL24,
    TW_SFPARECIP,
    /* Steps that no opcode names. */
    TW_SFPU_COMPARE_TO_SWAP, /* the first cycle of SFPSWAP alone */
    TW_SFPU_FINISH_SWAP,     /* and the second */
    TW_SFPU_COMMIT,          /* d = c, in the lanes that the last write of c had enabled */
    TW_SFPU_SCATTER,         /* the same, to the register that each lane of b names */
    TW_SFPU_GATHER,          /* d = the register that each lane of LReg 7 names */
    TW_SFPU_SET_COLUMNS,     /* d = value, in the enabled lanes of the columns `a` */
    TW_SFPU_SET_LANE_MODE,   /* lane_modes[d] = value */
    TW_SFPU_SEED
} tw_sfpu_kind;

enum { TW_SFPU_OPCODES = TW_SFPARECIP + 1 };

/* An instruction with its operands resolved. `mode` and `immediate` are the instruction's own, but for these:
 *
 *   SFPLOADI           `value` is what it writes, and the mode is a tw_sfpu_half.
 *   SFPLOAD, SFPSTORE  The immediate is the whole address, and the mode is never the implied format. A store reads c;
 *                      a load has its VD in b too, as d may be a held register.
 *   SFPSWAP            It reads b and c, and writes d and a. The immediate is its VD, or the macro's.
 *   The flag stack     Its users find its depth in a.
 *   Indirect operands  A gather before the instruction, or a scatter after it, has dealt with them. */
typedef struct {
    uint8_t kind, mode, d, a;
    union {
        struct {
            uint8_t b, c;
            uint16_t immediate;
        };
        uint32_t value;
    };
} tw_sfpu_op;

typedef enum { TW_SFPU_BOTH_HALVES, TW_SFPU_LOW_HALF, TW_SFPU_HIGH_HALF } tw_sfpu_half;

/* The bits of a register that SFPLOADI leaves alone. */
static inline uint32_t tw_sfpu_kept_bits(uint32_t half) {
    return half == TW_SFPU_BOTH_HALVES ? 0 : half == TW_SFPU_LOW_HALF ? 0xFFFF0000U : 0xFFFFU;
}

/* The mode of a load or a store, in bits 16 to 19 of the instruction. */
typedef enum {
    TW_SFPU_IMPLIED,
    TW_SFPU_FP16,
    TW_SFPU_BF16,
    TW_SFPU_FP32,
    TW_SFPU_INT32,
    TW_SFPU_INT8,
    TW_SFPU_UINT16,
    TW_SFPU_HI16,
    TW_SFPU_INT16,
    TW_SFPU_LO16,
    TW_SFPU_INT32_ALL, /* ignores predication, and addresses Dest as a stack */
    TW_SFPU_ZERO,
    TW_SFPU_INT32_SM,
    TW_SFPU_INT8_COMP,
    TW_SFPU_LO16_ONLY,
    TW_SFPU_HI16_ONLY
} tw_sfpu_format;

/* Registers. The card has those up to 16; the rest let ops that run in turn act as if they ran at once. */
enum {
    TW_LREG_INDEX = 7, /* of indirect operands */
    TW_LREG_WRITABLE = 8,
    TW_LREG_ZERO = 9,
    TW_LREG_ONE = 10,
    TW_LREG_FIRST_PROGRAMMABLE = 11,
    TW_LREG_FIRST_TEMPLATE = 12, /* as a destination, it and those above make the instruction a template */
    TW_LREG_LANE_NUMBERS = 15,
    TW_LREG_MACRO = 16,
    TW_LREG_DISCARDED,
    TW_LREG_GATHERED,
    TW_LREG_HELD_LOAD,
    TW_LREG_HELD_ROUND,
    TW_LREG_HELD_PRODUCT, /* two of these and of the next, as two multiply-adds may be under way */
    TW_LREG_HELD_INDEX = TW_LREG_HELD_PRODUCT + 2,
    TW_LREGS = TW_LREG_HELD_INDEX + 2
};

/* LaneConfig, as a set of lanes for each switch. The first nine are its bits in order. */
typedef enum {
    TW_LANE_FP16_INFINITY,
    TW_LANE_NO_BACKDOOR,
    TW_LANE_DEST_INDEX,
    TW_LANE_CAPTURE_INDEX,
    TW_LANE_NO_STORE,
    TW_LANE_NO_LOAD,
    TW_LANE_LOAD_ODD,
    TW_LANE_STORE_ODD,
    TW_LANE_REVERSE_SWAP,
    TW_LANE_MASKED,
    TW_LANE_MODES
} tw_sfpu_lane_mode;

/* The card keeps `predicated` for each lane, but no instruction can make it differ among them. */
typedef struct {
    uint32_t flags;
    uint32_t predicated; /* no lanes, or all */
} tw_sfpu_predicate;

typedef struct {
    alignas(64) uint32_t lregs[TW_LREGS][TW_SFPU_LANES];
    uint32_t random[TW_SFPU_LANES];
    uint32_t enabled; /* follows from the predicate and TW_LANE_MASKED */
    tw_sfpu_predicate predicate, stack[TW_SFPU_FLAG_STACK];
    uint32_t lane_modes[TW_LANE_MODES];
    uint32_t redirects_dest;    /* the lanes with a mode that changes loads or stores of floats */
    uint32_t written[TW_LREGS]; /* the lanes of each register's last write */
    uint32_t swapping;          /* the lanes that SFPSWAP has decided to exchange */
} tw_sfpu_registers;

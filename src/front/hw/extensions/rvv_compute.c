/* The vector instructions that apply one formula to each element, or fold the elements with it. */
#include <math.h>

#include "front/hw/extensions/float_math.h"
#include "front/hw/extensions/rvv.h"

enum {
    VV = 1 << RVV_IVV | 1 << RVV_FVV | 1 << RVV_MVV,
    VX = 1 << RVV_IVX | 1 << RVV_FVF | 1 << RVV_MVX,
    VI = 1 << RVV_IVI,
    VVX = VV | VX,
    ALL = VVX | VI,
    INT = 1 << RVV_IVV | 1 << RVV_IVX | VI,
    MUL = 1 << RVV_MVV | 1 << RVV_MVX,
    FLT = 1 << RVV_FVV | 1 << RVV_FVF
};

enum {
    SIGNED_A = 1,
    SIGNED_B = 2,
    SIGNED = SIGNED_A | SIGNED_B,
    WIDE_A = 4,     /* of twice the element's width */
    WIDE = 8,       /* the same for the result */
    TO_MASK = 16,   /* the result is a bit */
    FOLDS = 32,     /* b is the result so far */
    USES_V0 = 64,   /* as an operand, and not as a mask */
    SHIFTS = 128,   /* an immediate has no sign */
    SATURATES = 256 /* to the signed range if a is signed */
};

/* X(table, funct6, name, forms, traits, formula). `a` is vs2's element, `b` the other operand, `d` what vd held, and
 * `v0` the mask's bit. */
// clang-format off
#define OPERATIONS(X)                                                                                   \
    X(INT, 0x00, vadd,      ALL,     0,                                      a + b)                     \
    X(INT, 0x02, vsub,      VVX,     0,                                      a - b)                     \
    X(INT, 0x03, vrsub,     VX | VI, 0,                                      b - a)                     \
    X(INT, 0x04, vminu,     VVX,     0,                                      LESSER)                    \
    X(INT, 0x05, vmin,      VVX,     SIGNED,                                 LESSER)                    \
    X(INT, 0x06, vmaxu,     VVX,     0,                                      GREATER)                   \
    X(INT, 0x07, vmax,      VVX,     SIGNED,                                 GREATER)                   \
    X(INT, 0x09, vand,      ALL,     0,                                      a & b)                     \
    X(INT, 0x0A, vor,       ALL,     0,                                      a | b)                     \
    X(INT, 0x0B, vxor,      ALL,     0,                                      a ^ b)                     \
    X(INT, 0x10, vadc,      ALL,     USES_V0,                                a + b + v0)                \
    X(INT, 0x11, vmadc,     ALL,     USES_V0 | TO_MASK,                      (a + b + v0) >> bits)      \
    X(INT, 0x12, vsbc,      VVX,     USES_V0,                                a - b - v0)                \
    X(INT, 0x13, vmsbc,     VVX,     USES_V0 | TO_MASK,                      a - b - v0 < 0)            \
    X(INT, 0x17, vmerge,    ALL,     USES_V0,                                MERGED)                    \
    X(INT, 0x18, vmseq,     ALL,     TO_MASK,                                a == b)                    \
    X(INT, 0x19, vmsne,     ALL,     TO_MASK,                                a != b)                    \
    X(INT, 0x1A, vmsltu,    VVX,     TO_MASK,                                a < b)                     \
    X(INT, 0x1B, vmslt,     VVX,     TO_MASK | SIGNED,                       a < b)                     \
    X(INT, 0x1C, vmsleu,    ALL,     TO_MASK,                                a <= b)                    \
    X(INT, 0x1D, vmsle,     ALL,     TO_MASK | SIGNED,                       a <= b)                    \
    X(INT, 0x1E, vmsgtu,    VX | VI, TO_MASK,                                a > b)                     \
    X(INT, 0x1F, vmsgt,     VX | VI, TO_MASK | SIGNED,                       a > b)                     \
    X(INT, 0x20, vsaddu,    ALL,     SATURATES,                              a + b)                     \
    X(INT, 0x21, vsadd,     ALL,     SATURATES | SIGNED,                     a + b)                     \
    X(INT, 0x22, vssubu,    VVX,     SATURATES,                              a - b)                     \
    X(INT, 0x23, vssub,     VVX,     SATURATES | SIGNED,                     a - b)                     \
    X(INT, 0x25, vsll,      ALL,     SHIFTS,                                 a << b % bits)             \
    X(INT, 0x27, vsmul,     VVX,     SATURATES | SIGNED,                     ROUNDED(PRODUCT, bits - 1)) \
    X(INT, 0x28, vsrl,      ALL,     SHIFTS,                                 a >> b % bits)             \
    X(INT, 0x29, vsra,      ALL,     SHIFTS | SIGNED_A,                      a >> b % bits)             \
    X(INT, 0x2A, vssrl,     ALL,     SHIFTS,                                 ROUNDED(a, b % bits))      \
    X(INT, 0x2B, vssra,     ALL,     SHIFTS | SIGNED_A,                      ROUNDED(a, b % bits))      \
    X(INT, 0x2C, vnsrl,     ALL,     SHIFTS | WIDE_A,                        a >> b % (2 * bits))       \
    X(INT, 0x2D, vnsra,     ALL,     SHIFTS | WIDE_A | SIGNED_A,             a >> b % (2 * bits))       \
    X(INT, 0x2E, vnclipu,   ALL,     SHIFTS | WIDE_A | SATURATES,            ROUNDED(a, b % (2 * bits))) \
    X(INT, 0x2F, vnclip,    ALL,     SHIFTS | WIDE_A | SATURATES | SIGNED_A, ROUNDED(a, b % (2 * bits))) \
    X(INT, 0x30, vwredsumu, VV,      FOLDS | WIDE,                           a + b)                     \
    X(INT, 0x31, vwredsum,  VV,      FOLDS | WIDE | SIGNED,                  a + b)                     \
    X(MUL, 0x00, vredsum,   VV,      FOLDS,                                  a + b)                     \
    X(MUL, 0x01, vredand,   VV,      FOLDS,                                  a & b)                     \
    X(MUL, 0x02, vredor,    VV,      FOLDS,                                  a | b)                     \
    X(MUL, 0x03, vredxor,   VV,      FOLDS,                                  a ^ b)                     \
    X(MUL, 0x04, vredminu,  VV,      FOLDS,                                  LESSER)                    \
    X(MUL, 0x05, vredmin,   VV,      FOLDS | SIGNED,                         LESSER)                    \
    X(MUL, 0x06, vredmaxu,  VV,      FOLDS,                                  GREATER)                   \
    X(MUL, 0x07, vredmax,   VV,      FOLDS | SIGNED,                         GREATER)                   \
    X(MUL, 0x08, vaaddu,    VVX,     0,                                      ROUNDED(a + b, 1))         \
    X(MUL, 0x09, vaadd,     VVX,     SIGNED,                                 ROUNDED(a + b, 1))         \
    X(MUL, 0x0A, vasubu,    VVX,     0,                                      ROUNDED(a - b, 1))         \
    X(MUL, 0x0B, vasub,     VVX,     SIGNED,                                 ROUNDED(a - b, 1))         \
    X(MUL, 0x24, vmulhu,    VVX,     0,                                      PRODUCT >> bits)           \
    X(MUL, 0x25, vmul,      VVX,     0,                                      PRODUCT)                   \
    X(MUL, 0x26, vmulhsu,   VVX,     SIGNED_A,                               PRODUCT >> bits)           \
    X(MUL, 0x27, vmulh,     VVX,     SIGNED,                                 PRODUCT >> bits)           \
    X(MUL, 0x29, vmadd,     VVX,     0,                                      a + (uint32_t)b * d)       \
    X(MUL, 0x2B, vnmsub,    VVX,     0,                                      a - (uint32_t)b * d)       \
    X(MUL, 0x2D, vmacc,     VVX,     0,                                      d + (uint32_t)PRODUCT)     \
    X(MUL, 0x2F, vnmsac,    VVX,     0,                                      d - (uint32_t)PRODUCT)     \
    X(MUL, 0x30, vwaddu,    VVX,     WIDE,                                   a + b)                     \
    X(MUL, 0x31, vwadd,     VVX,     WIDE | SIGNED,                          a + b)                     \
    X(MUL, 0x32, vwsubu,    VVX,     WIDE,                                   a - b)                     \
    X(MUL, 0x33, vwsub,     VVX,     WIDE | SIGNED,                          a - b)                     \
    X(MUL, 0x34, vwaddu_w,  VVX,     WIDE | WIDE_A,                          a + b)                     \
    X(MUL, 0x35, vwadd_w,   VVX,     WIDE | WIDE_A | SIGNED,                 a + b)                     \
    X(MUL, 0x36, vwsubu_w,  VVX,     WIDE | WIDE_A,                          a - b)                     \
    X(MUL, 0x37, vwsub_w,   VVX,     WIDE | WIDE_A | SIGNED,                 a - b)                     \
    X(MUL, 0x38, vwmulu,    VVX,     WIDE,                                   PRODUCT)                   \
    X(MUL, 0x3A, vwmulsu,   VVX,     WIDE | SIGNED_A,                        PRODUCT)                   \
    X(MUL, 0x3B, vwmul,     VVX,     WIDE | SIGNED,                          PRODUCT)                   \
    X(MUL, 0x3C, vwmaccu,   VVX,     WIDE,                                   d + PRODUCT)               \
    X(MUL, 0x3D, vwmacc,    VVX,     WIDE | SIGNED,                          d + PRODUCT)               \
    X(MUL, 0x3E, vwmaccus,  VX,      WIDE | SIGNED_A,                        d + PRODUCT)               \
    X(MUL, 0x3F, vwmaccsu,  VVX,     WIDE | SIGNED_B,                        d + PRODUCT)               \
    X(FLT, 0x00, vfadd,     VVX,     0,                                      SUM(a, b))                 \
    X(FLT, 0x02, vfsub,     VVX,     0,                                      SUM(a, b ^ 1U << 31))      \
    X(FLT, 0x03, vfredosum, VV,      FOLDS,                                  SUM(a, b))                 \
    X(FLT, 0x04, vfmin,     VVX,     0,                                      EXTREME(false))            \
    X(FLT, 0x05, vfredmin,  VV,      FOLDS,                                  EXTREME(false))            \
    X(FLT, 0x06, vfmax,     VVX,     0,                                      EXTREME(true))             \
    X(FLT, 0x07, vfredmax,  VV,      FOLDS,                                  EXTREME(true))             \
    X(FLT, 0x08, vfsgnj,    VVX,     0,                                      WITH_SIGN(0))              \
    X(FLT, 0x09, vfsgnjn,   VVX,     0,                                      WITH_SIGN(1))              \
    X(FLT, 0x0A, vfsgnjx,   VVX,     0,                                      WITH_SIGN(2))              \
    X(FLT, 0x17, vfmerge,   VX,      USES_V0,                                MERGED)                    \
    X(FLT, 0x18, vmfeq,     VVX,     TO_MASK,                                VALUE(a) == VALUE(b))      \
    X(FLT, 0x19, vmfle,     VVX,     TO_MASK,                                VALUE(a) <= VALUE(b))      \
    X(FLT, 0x1B, vmflt,     VVX,     TO_MASK,                                VALUE(a) < VALUE(b))       \
    X(FLT, 0x1C, vmfne,     VVX,     TO_MASK,                                VALUE(a) != VALUE(b))      \
    X(FLT, 0x1D, vmfgt,     VX,      TO_MASK,                                VALUE(a) > VALUE(b))       \
    X(FLT, 0x1F, vmfge,     VX,      TO_MASK,                                VALUE(a) >= VALUE(b))      \
    X(FLT, 0x24, vfmul,     VVX,     0,                                      tw_float_multiply(a, b, TW_SINGLE)) \
    X(FLT, 0x27, vfrsub,    VX,      0,                                      SUM(b, a ^ 1U << 31))      \
    X(FLT, 0x28, vfmadd,    VVX,     0,                                      tw_float_multiply_add(b, d, a, 0)) \
    X(FLT, 0x29, vfnmadd,   VVX,     0,                                      tw_float_multiply_add(b, d, a, 3)) \
    X(FLT, 0x2A, vfmsub,    VVX,     0,                                      tw_float_multiply_add(b, d, a, 1)) \
    X(FLT, 0x2B, vfnmsub,   VVX,     0,                                      tw_float_multiply_add(b, d, a, 2)) \
    X(FLT, 0x2C, vfmacc,    VVX,     0,                                      tw_float_multiply_add(b, a, d, 0)) \
    X(FLT, 0x2D, vfnmacc,   VVX,     0,                                      tw_float_multiply_add(b, a, d, 3)) \
    X(FLT, 0x2E, vfmsac,    VVX,     0,                                      tw_float_multiply_add(b, a, d, 1)) \
    X(FLT, 0x2F, vfnmsac,   VVX,     0,                                      tw_float_multiply_add(b, a, d, 2))
// clang-format on

#define LESSER (a < b ? a : b)
#define GREATER (a > b ? a : b)
#define MERGED (op->is_masked && !v0 ? a : b)
#define PRODUCT ((int64_t)((uint64_t)a * (uint64_t)b))
#define ROUNDED(value, shift) shift_and_round(value, shift, op->own->extensions.csrs[TW_CSR_ROUNDING])
#define VALUE(x) tw_float_value(x, TW_SINGLE)
#define SUM(x, y) tw_float_add(x, y, TW_SINGLE)
#define EXTREME(is_maximum) tw_float_extreme(a, b, is_maximum, TW_SINGLE)
#define WITH_SIGN(mode) tw_float_inject_sign(a, b, mode, TW_SINGLE)

#define AS_ENUMERATOR(table, funct6, name, forms, traits, formula) name,
#define AS_ENCODING(table, funct6, name, forms, traits, formula) {(table) & (forms), funct6, traits},
#define AS_CASE(table, funct6, name, forms, traits, formula) \
    case name:                                               \
        return (formula);

typedef enum { OPERATIONS(AS_ENUMERATOR) } operation;

static const struct {
    uint8_t forms, funct6;
    uint16_t traits;
} encodings[] = {OPERATIONS(AS_ENCODING)};

static int64_t shift_and_round(int64_t value, int64_t shift, uint32_t mode) {
    const int64_t kept = value >> shift;
    const int64_t twice_lost = 2 * (value & ((1LL << shift) - 1));
    const int64_t by_mode[] = {kept + (twice_lost >= 1LL << shift), kept + (twice_lost + (kept & 1) > 1LL << shift),
                               kept, kept | (twice_lost != 0)}; /* ties up, ties to even, down, to odd */
    return by_mode[mode % 4];
}

static int64_t apply(const tw_rvv_op *op, operation which, int64_t a, int64_t b, uint32_t d, bool v0) {
    const int64_t bits = op->bits;
    switch (which) { OPERATIONS(AS_CASE) }  // NOLINT(bugprone-branch-clone): the traits tell equal formulas apart
    return 0;
}

static int64_t extended(uint32_t element, uint32_t bits, bool is_signed) {
    return is_signed ? tw_rvv_signed(element, bits) : element & UINT32_MAX >> (32 - bits);
}

static int64_t saturated(const tw_rvv_op *op, int64_t value, bool is_signed) {
    const int64_t end = 1LL << (op->bits - is_signed);
    const int64_t least = is_signed ? -end : 0;
    op->own->extensions.csrs[TW_CSR_SATURATED] |= value < least || value >= end;
    return value < least ? least : value >= end ? end - 1 : value;
}

static void fold(tw_rvv_op *op, operation which, uint32_t traits) {
    const uint32_t total_bits = op->bits << !!(traits & WIDE);
    uint32_t total = tw_rvv_get(op, op->vs1, 0, total_bits);
    for (uint32_t i = 0; i < op->length && !op->gap; ++i) {
        const int64_t a = extended(tw_rvv_get(op, op->vs2, i, op->bits), op->bits, traits & SIGNED);
        if (tw_rvv_is_active(op, i)) {
            total = (uint32_t)apply(op, which, a, extended(total, total_bits, traits & SIGNED), 0, false);
        }
        tw_rvv_put(op, op->vd, 0, total_bits, total);
    }
}

static void map(tw_rvv_op *op, operation which, uint32_t traits) {
    const uint32_t a_bits = op->bits << !!(traits & WIDE_A);
    const uint32_t d_bits = op->bits << !!(traits & WIDE);
    const uint32_t scalar = op->form == RVV_IVI && traits & SHIFTS ? op->vs1 : op->scalar;
    if ((!(traits & TO_MASK) && !tw_rvv_is_group(op, op->vd, d_bits)) ||
        (tw_rvv_has_vs1(op) && !tw_rvv_is_group(op, op->vs1, op->bits))) {
        return;
    }
    for (uint32_t i = 0; i < op->length; ++i) {
        if (!(traits & USES_V0) && !tw_rvv_is_active(op, i)) {
            continue;
        }
        const uint32_t b = tw_rvv_has_vs1(op) ? tw_rvv_get(op, op->vs1, i, op->bits) : scalar;
        const int64_t result =
            apply(op, which, extended(tw_rvv_get(op, op->vs2, i, a_bits), a_bits, traits & SIGNED_A),
                  extended(b, op->bits, traits & SIGNED_B), traits & TO_MASK ? 0 : tw_rvv_get(op, op->vd, i, d_bits),
                  op->is_masked && tw_rvv_bit(op, 0, i));
        if (traits & TO_MASK) {
            tw_rvv_put_bit(op, i, result);
        } else {
            tw_rvv_put(op, op->vd, i, d_bits, traits & SATURATES ? saturated(op, result, traits & SIGNED_A) : result);
        }
    }
}

/* ---- Those with one operand, whose vs1 chooses among them ---- */

enum { UNORDERED_SUM = 0x01, CONVERTS = 0x12, CLASSIFIES = 0x13, CLASS = 16 };
enum { FROM_INTEGER = 2, TOWARDS_ZERO = 6, WIDENS = 8, NARROWS = 16 };

static uint32_t convert_float(tw_rvv_op *op, uint32_t element, uint32_t from_bits, uint32_t to_bits) {
    const bool is_signed = op->vs1 & 1;
    const uint32_t kind = op->vs1 & 6;
    if (op->vs1 >= WIDENS + NARROWS || (kind == FROM_INTEGER ? to_bits : from_bits) != TW_SINGLE ||
        kind == TOWARDS_ZERO - FROM_INTEGER) {
        op->gap = "a vector conversion other than between integers and fp32";
        return 0;
    }
    if (kind == FROM_INTEGER) {
        return tw_float_from((double)extended(element, from_bits, is_signed), TW_SINGLE);
    }
    const uint32_t nearest = tw_float_to_integer(VALUE(element), to_bits, is_signed);
    if (kind == TOWARDS_ZERO && nearest != tw_float_to_integer(trunc(VALUE(element)), to_bits, is_signed)) {
        op->gap = "vfcvt.rtz of a value that the card, which ignores rounding modes, may round away from zero";
    }
    return nearest;
}

static bool convert(tw_rvv_op *op) {
    const bool extends = op->form == RVV_MVV; /* vzext and vsext, from a quarter or a half of the width */
    const bool classifies = op->funct6 == CLASSIFIES;
    const uint32_t from_bits = extends      ? op->bits >> (4 - op->vs1 / 2 % 4)
                               : classifies ? op->bits
                                            : op->bits << !!(op->vs1 & NARROWS);
    const uint32_t to_bits = op->bits << (!extends && op->vs1 & WIDENS);
    if (extends ? classifies || op->vs1 >= 8 : classifies && (op->vs1 != CLASS || op->bits != TW_SINGLE)) {
        return false;
    }
    const bool is_valid = tw_rvv_is_group(op, op->vs2, from_bits) && tw_rvv_is_group(op, op->vd, to_bits);
    for (uint32_t i = 0; is_valid && i < op->length; ++i) {
        const uint32_t element = tw_rvv_get(op, op->vs2, i, from_bits);
        if (tw_rvv_is_active(op, i)) {
            tw_rvv_put(op, op->vd, i, to_bits,
                       extends      ? (uint32_t)extended(element, from_bits, op->vs1 & 1)
                       : classifies ? tw_float_class(element, TW_SINGLE)
                                    : convert_float(op, element, from_bits, to_bits));
        }
    }
    return true;
}

bool tw_rvv_compute(tw_rvv_op *op) {
    const bool is_float = FLT >> op->form & 1;
    op->own->extensions.has_unknown_flags |= is_float;
    if ((op->form == RVV_MVV || op->form == RVV_FVV) && (op->funct6 == CONVERTS || op->funct6 == CLASSIFIES)) {
        return convert(op);
    }
    if (is_float && (op->bits != TW_SINGLE || op->funct6 == UNORDERED_SUM)) {
        op->gap = op->bits != TW_SINGLE ? "vector arithmetic on floats other than fp32"
                                        : "vfredusum, whose order is not documented (vfredosum has one)";
        return true;
    }
    for (operation which = 0; which < TW_COUNT_OF(encodings); ++which) {
        const uint32_t traits = encodings[which].traits;
        if (encodings[which].funct6 == op->funct6 && encodings[which].forms >> op->form & 1) {
            if (tw_rvv_is_group(op, op->vs2, op->bits << !!(traits & WIDE_A))) {
                (traits & FOLDS ? fold : map)(op, which, traits);
            }
            return true;
        }
    }
    return false;
}

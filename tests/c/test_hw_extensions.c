/* The processors' floating-point and vector instructions. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "support/card.h"

static void singles_round_to_nearest_and_flush(void **state) {
    (void)state;
    card_run(1, ONLY(NCRISC), CODE({
                 out[0] = FLOAT("fadd.s f0, f1, f2, rup", 0x4B800000, 0x3F800000); /* 2^24 + 1 */
                 out[1] = FLOAT("fsub.s f0, f1, f2", 0x00C00000, 0x00800000);
                 out[2] = FLOAT("fmul.s f0, f1, f2", 0x80400000, 0x7F000000);
                 out[3] = FLOAT("fnmsub.s f0, f1, f1, f2", 0x40400000, 0x3F800000); /* 1 - 3 * 3 */
                 out[4] = FLOAT("fmsub.s f0, f1, f1, f2", 0x3F800001, 0x3F800002);  /* fused, it would be 2^-46 */
                 out[5] = FLOAT("fmax.s f0, f1, f2", 0x7FC00001, 0xC0000000);
                 out[6] = FLOAT("fmin.s f0, f1, f2", 0, 0x80000000);
                 out[7] = FLOAT("fcvt.w.s t0, f1, rtz; fmv.w.x f0, t0", 0x40600000, 0); /* 3.5 */
                 out[8] = FLOAT("fcvt.wu.s t0, f1; fle.s t1, f2, f1; add t0, t0, t1; fcvt.s.w f0, t0", 0xBF800000,
                                0xC0000000);
                 out[9] = FLOAT("fclass.s t0, f1; fmv.w.x f0, t0", 0x80000001, 0);
             }));
    ASSERT_OUT(0, 0x4B800000, 0, 0x80000000, 0xC1000000, 0x32800000, 0xC0000000, 0x80000000, 4, 0x3F800000, 4);
}

static void halves_and_memory(void **state) {
    (void)state;
    card_set(CORE(0), INPUT, 0x7BFF3E00); /* 65504 and 1.5 */
    card_run(1, ONLY(BRISC), CODE({
                 out[0] = FLOAT("flh f1, (%1); fmul.h f0, f1, f1", INPUT, 0);
                 out[1] = FLOAT("flh f1, 2(%1); fadd.h f1, f1, f1; fcvt.s.h f0, f1", INPUT, 0);
                 out[2] = FLOAT("fcvt.h.s f0, f1", 0x3F801000, 0); /* a tie */
                 out[3] = FLOAT("fsgnj.h f0, f1, f1", 0x3E00, 0);  /* no half, as its upper bits are not set */
                 out[4] = FLOAT("fsw f2, -4(%1); flw f0, -4(%1)", 0xFFB00010, 1234);
             }));
    ASSERT_OUT(0, 0xFFFF4080, 0x7F800000, 0xFFFF3C00, 0xFFFF7E00, 1234);
}

static void vectors_of_integers(void **state) {
    (void)state;
    card_write(CORE(0), INPUT, (const int8_t[]){100, -100, 3, -4, 5, 6, 7, 8}, 8);
    card_run(1, ONLY(TRISC2), CODE({
                 out[0] = VECTOR("vsetvli %0, %1, e16, m4, ta, ma", 99, 0);
                 VECTOR("vsetivli x0, 4, e8, m1, ta, ma; vle8.v v1, (%1); vsadd.vv v2, v1, v1; vse8.v v2, (%2)", in,
                        out + 1);
                 out[2] = VECTOR("csrr %0, vxsat", 0, 0);
                 VECTOR("vmslt.vx v0, v1, x0; vrsub.vi v2, v1, 0, v0.t; vse8.v v2, (%2)", 0, out + 3);
                 VECTOR("vwmul.vv v4, v1, v1; vse16.v v4, (%2)", 0, out + 4);
                 VECTOR("vnclipu.wi v2, v4, 3; vse8.v v2, (%2)", 0, out + 6);
                 out[7] = VECTOR("vredmin.vs v3, v1, v1; vmv.x.s %0, v3", 0, 0);
                 VECTOR("vid.v v3; vxor.vi v3, v3, 3; vrgather.vv v2, v1, v3; vse8.v v2, (%2)", 0, out + 8);
                 VECTOR("vslide1down.vx v3, v1, %1; vcompress.vm v2, v3, v0; vse8.v v2, (%2)", 9, out + 9);
                 VECTOR("vlseg2e8.v v2, (%1); vse8.v v3, (%2)", in, out + 10);
                 out[11] = VECTOR("vmnot.m v2, v0; vmsif.m v3, v0; vmor.mm v2, v2, v3; vcpop.m %0, v2", 0, 0);
             }));
    ASSERT_OUT(0, 32, 0xF806807F, 1, 0x0406647F, 0x27102710, 0x00100009, 0x0201FFFF, -100U, 0x649C03FC, 0x649C0903,
               0x0806FC9C, 3);
}

static void vectors_of_floats(void **state) {
    (void)state;
    card_run(1, ONLY(TRISC2), CODE({
                 VECTOR("vsetivli x0, 7, e32, m2, ta, ma; vid.v v2; vfcvt.f.x.v v2, v2; vmv2r.v v4, v2", 0, 0);
                 VECTOR("vfmacc.vv v4, v2, v2; vfcvt.x.f.v v6, v4; vsse32.v v6, (%1), %2", out + 6, -4);
                 out[7] = VECTOR("vfredosum.vs v1, v4, v2; vfmv.f.s f0, v1; fcvt.w.s %0, f0", 0, 0);
                 /* Each of these stores waits for the chip's clock, as it lies among the firmware's words. */
                 VECTOR("vse32.v v6, (%1)", 0x700, 0);
                 out[8] = WORD(0x700 + 4 * 6);
             }));
    ASSERT_OUT(0, 42, 30, 20, 12, 6, 2, 0, 112, 42);
}

static void what_the_card_lacks_or_does_not_document_is_refused(void **state) {
    (void)state;
    card_refuses(ONLY(BRISC), CODE(FLOAT("fdiv.s f0, f1, f2", 0, 0);), "no fdiv");
    card_refuses(ONLY(BRISC), CODE(FLOAT("fmadd.h f0, f1, f2, f2", 0, 0);), "a multiply-add of Zfh");
    card_refuses(ONLY(BRISC), CODE(FLOAT("csrs 0x7C0, %1; fadd.h f0, f1, f2", 1 << 30, 0);), "EnBFloat");
    card_refuses(ONLY(BRISC), CODE(FLOAT("fadd.s f0, f1, f2; frcsr t0", 0, 0);), "fcsr");
    card_refuses(ONLY(TRISC1), CODE(VECTOR("vid.v v1", 0, 0);), "only TRISC2");
    card_refuses(ONLY(TRISC2), CODE(VECTOR("vsetivli x0, 1, e64, m1, ta, ma", 0, 0);), "a vector type");
    card_refuses(ONLY(TRISC2), CODE(VECTOR("vdiv.vv v1, v2, v3", 0, 0);), "TRISC2 does not have");
    card_refuses(ONLY(TRISC2), CODE(VECTOR("vsetvli t0, x0, e8, m8, ta, ma; vadd.vi v31, v0, 1", 0, 0);), "reserved");
    card_refuses(ONLY(TRISC2), CODE(VECTOR("vsetivli x0, 4, e32, m1, ta, ma; vfredusum.vs v1, v2, v3", 0, 0);),
                 "vfredusum");
    card_refuses(
        ONLY(TRISC2),
        CODE(VECTOR("vsetivli x0, 4, e32, m1, ta, ma; vmv.v.x v1, %1; vfcvt.rtz.x.f.v v2, v1", 0x40600000, 0);),
        "vfcvt.rtz");
    card_refuses(ONLY(TRISC2), CODE(VECTOR("vl2r.v v2, (%1)", L1_END - 16, 0);), "0x180000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CARD_TEST(singles_round_to_nearest_and_flush),
        CARD_TEST(halves_and_memory),
        CARD_TEST(vectors_of_integers),
        CARD_TEST(vectors_of_floats),
        CARD_TEST(what_the_card_lacks_or_does_not_document_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The end of every kernel's translation unit: the compiler's command line includes the kernel before this file.

#include "tw_abi/math_functions.h"

extern "C" {

__attribute__((externally_visible, noreturn)) void _start() {
    asm(".set tw_cmath_call, %0" : : "i"(TW_CALL_CMATH));
    kernel_main();
    TW_CALL(EXIT);
    __builtin_unreachable();
}
}

// The routines that the compiler calls on its own. As assembly they add nothing to the time of a build.
asm(R"(
    .pushsection .text.tw_runtime, "ax"
    .globl tw_memcpy, tw_memmove, tw_memset, tw_memcmp, tw_strlen, tw_return, tw_abort

tw_memmove:                     # backwards if the destination starts inside the source
    sub t0, a0, a1
    bgeu t0, a2, tw_memcpy
1:  addi a2, a2, -1
    add t0, a1, a2
    lbu t1, 0(t0)
    add t0, a0, a2
    sb t1, 0(t0)
    bnez a2, 1b
    ret

tw_memcpy:                      # by words while both are aligned, then by bytes
    mv t0, a0
    add t2, a0, a2
    or t1, a0, a1
    andi t1, t1, 3
    bnez t1, 2f
    andi t3, t2, -4
    beq t0, t3, 2f
1:  lw t1, 0(a1)
    addi a1, a1, 4
    addi t0, t0, 4
    sw t1, -4(t0)
    bne t0, t3, 1b
2:  beq t0, t2, 3f
    lbu t1, 0(a1)
    addi a1, a1, 1
    addi t0, t0, 1
    sb t1, -1(t0)
    j 2b
3:  ret

tw_memset:
    mv t0, a0
    add t2, a0, a2
    andi t1, a0, 3
    bnez t1, 2f
    andi t3, t2, -4
    beq t0, t3, 2f
    andi a1, a1, 255
    li t1, 0x01010101
    mul a1, a1, t1
1:  sw a1, 0(t0)
    addi t0, t0, 4
    bne t0, t3, 1b
2:  beq t0, t2, 3f
    sb a1, 0(t0)
    addi t0, t0, 1
    j 2b
3:  ret

tw_memcmp:
    add t2, a0, a2
    li t0, 0
1:  beq a0, t2, 2f
    lbu t0, 0(a0)
    lbu t1, 0(a1)
    addi a0, a0, 1
    addi a1, a1, 1
    sub t0, t0, t1
    beqz t0, 1b
2:  mv a0, t0
    ret

tw_strlen:
    addi t0, a0, -1
1:  addi t0, t0, 1
    lbu t1, 0(t0)
    bnez t1, 1b
    sub a0, t0, a0
tw_return:
    ret

tw_abort:
    unimp
    .popsection
)");

// The functions of <cmath>, which the linker's --wrap leads here. It keeps only those that are called.
#define TW_MATH_STUBS(name, shape, host) "tw_cmath " #name "f, " #shape ", 0\ntw_cmath " #name ", " #shape ", 1\n"
asm(R"(
    .set tw_cmath_word, 0
    .macro tw_cmath name, shape, is_double
    .pushsection .text.tw_\name, "ax"
    .globl __wrap_\name
__wrap_\name:
    .ifc \shape, SPLIT_INTEGER
    tw_cmath_split \is_double, 0
    .else
    .ifc \shape, SPLIT_REAL
    tw_cmath_split \is_double, \is_double
    .else
    tw_cmath_compute
    .endif
    .endif
    ret
    .popsection
    .set tw_cmath_word, tw_cmath_word + 1
    .endm

    .macro tw_cmath_compute
    li a6, tw_cmath_word
    addi x0, x0, %lo(tw_cmath_call)
    ecall
    .endm

    .macro tw_cmath_split is_double, stores_double    # the second result comes back where its pointer was
    .if \is_double
    mv t0, a2
    tw_cmath_compute
    sw a2, 0(t0)
    .else
    mv t0, a1
    tw_cmath_compute
    sw a1, 0(t0)
    .endif
    .if \stores_double
    sw a3, 4(t0)
    .endif
    .endm
)" TW_MATH_FUNCTIONS(TW_MATH_STUBS));

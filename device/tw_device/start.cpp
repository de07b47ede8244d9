// The end of every kernel's translation unit: the compiler's command line includes the kernel before this file.

extern "C" {

extern void (*const tw_constructors_begin[])();
extern void (*const tw_constructors_end[])();

__attribute__((externally_visible, noreturn)) void _start() {
    for (auto* constructor = tw_constructors_begin; constructor != tw_constructors_end; ++constructor) {
        (*constructor)();
    }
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

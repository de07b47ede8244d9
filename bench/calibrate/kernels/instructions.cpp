// On the math thread, passes over REPEATS copies of the instructions PROBE. a1 to a4 are free; a5 holds an L1 address
// and a6 one in private RAM, each of a word that holds itself; t1 is a 29-bit dividend and t2 its divisor.
// Common arguments: the address for the result, the passes.
#include "api/compute/common.h"
#include "risc_common.h"

#define TEXT(macro) SPELL(macro)
#define SPELL(tokens) #tokens

void kernel_main() {
#ifdef TRISC_MATH
    auto *result = reinterpret_cast<volatile uint32_t *>(get_common_arg_val<uint32_t>(0));
    auto *in_l1 = reinterpret_cast<volatile uint32_t *>(get_local_cb_interface(0).fifo_rd_ptr << 4);
    volatile uint32_t in_private = 0;
    *in_l1 = reinterpret_cast<uint32_t>(in_l1);
    in_private = reinterpret_cast<uint32_t>(&in_private);
    uint32_t passes = get_common_arg_val<uint32_t>(1);
    asm volatile("" : "+r"(passes));
    const uint32_t start = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
    asm volatile(
        "mv a5, %1\n mv a6, %2\n li t1, 0x12345678\n li t2, 3\n"
        "8:\n .rept " TEXT(REPEATS) "\n" PROBE "\n .endr\n addi %0, %0, -1\n bnez %0, 8b"
        : "+r"(passes)
        : "r"(in_l1), "r"(&in_private)
        : "a1", "a2", "a3", "a4", "a5", "a6", "t1", "t2", "memory");
    result[1] = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
    result[0] = start;
#endif
}

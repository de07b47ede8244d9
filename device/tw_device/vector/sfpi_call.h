// The SFPI call, in the form that compiles soonest, as a kernel makes hundreds. To the optimiser each is one statement,
// with no register variable, no branch and no effect on memory.
#pragma once

#include "tw_abi/sfpi_ops.h"
#include "tw_device/call.h"

// %i makes an addi of the add if the operand is a constant.
#define TW_PASS(name, target) "add%i[" #name "] " #target ", x0, %[" #name "]\n"
#define TW_PASSED(name) [name] "rI"(name)
#define TW_SFPI_ECALL TW_PASS(code, a0) TW_ECALL "\nmv %[result], a0"
#define TW_SFPI_INPUTS(...) [number] "i"(TW_CALL_SFPI), TW_PASSED(code), __VA_ARGS__

namespace tw_device {

TW_INLINE uint32_t sfpi_call(uint32_t code, uint32_t first) {
    uint32_t result;
    asm volatile(TW_PASS(first, a1) TW_SFPI_ECALL
                 : [result] "=r"(result)
                 : TW_SFPI_INPUTS(TW_PASSED(first))
                 : "a0", "a1");
    return result;
}

TW_INLINE uint32_t sfpi_call(uint32_t code, uint32_t first, uint32_t second) {
    uint32_t result;
    asm volatile(TW_PASS(first, a1) TW_PASS(second, a2) TW_SFPI_ECALL
                 : [result] "=r"(result)
                 : TW_SFPI_INPUTS(TW_PASSED(first), TW_PASSED(second))
                 : "a0", "a1", "a2");
    return result;
}

TW_INLINE uint32_t sfpi_call(uint32_t code, uint32_t first, uint32_t second, uint32_t third) {
    uint32_t result;
    asm volatile(TW_PASS(first, a1) TW_PASS(second, a2) TW_PASS(third, a3) TW_SFPI_ECALL
                 : [result] "=r"(result)
                 : TW_SFPI_INPUTS(TW_PASSED(first), TW_PASSED(second), TW_PASSED(third))
                 : "a0", "a1", "a2", "a3");
    return result;
}

// The handle of a vector that is `result` except in the `disabled` lanes. While there are none, no call is made.
TW_INLINE uint32_t sfpi_assign(uint32_t old, uint32_t result, uint32_t disabled) {
    constexpr uint32_t code = TW_SFPI_MERGE;
    asm volatile("beqz %z[disabled], .Ltw_assigned%=\n" TW_PASS(
                     old, a1) "mv a2, %[result]\nnot a3, %z[disabled]\n" TW_SFPI_ECALL "\n.Ltw_assigned%=:"
                 : [result] "+r"(result)
                 : TW_SFPI_INPUTS(TW_PASSED(old), [disabled] "rJ"(disabled))
                 : "a0", "a1", "a2", "a3");
    return result;
}

}  // namespace tw_device

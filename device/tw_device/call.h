// How device headers speak to the chip. tw_abi/calls.h has the table of calls.
#pragma once

#include <stdint.h>

#include "tw_abi/calls.h"
#include "tw_abi/memory_map.h"

#define TW_INLINE inline __attribute__((always_inline))

// For a function that calls templates. Every build would instantiate those, even from a precompiled header, whether or
// not the function is used.
#define TW_LAZY                \
    template <typename = void> \
    TW_INLINE

// TW_CALL(CB_PUSH, cb, pages) makes a call, and TW_ASK one that has a result.
#define TW_CALL(name, ...) ::tw_device::call(TW_CALL_##name __VA_OPT__(, ) __VA_ARGS__)
#define TW_ASK(name, ...) ::tw_device::ask(TW_CALL_##name, __VA_ARGS__)

// Fails the build, with this name and the author's line, unless the optimiser removes the statement.
#define TW_REFUSE(name) \
    asm volatile(".pushsection .tw_refused, \"\"\n.4byte 1f\n.asciz \"" name "\"\n.popsection\n1: unimp")

// The same if `condition` is known to hold. If it is not known, the check is made when the kernel runs.
#define TW_REFUSE_IF(condition, name)                          \
    do {                                                       \
        const bool tw_refused = (condition);                   \
        if (__builtin_constant_p(tw_refused) && tw_refused) {  \
            TW_REFUSE(name);                                   \
        } else if (tw_refused) {                               \
            TW_CALL(REFUSE, reinterpret_cast<uint32_t>(name)); \
        }                                                      \
    } while (false)

// Declares a function that takes anything, may be mentioned, and is refused when it is used. Its template
// arguments, if any, must be values.
#define TW_REFUSED_FUNCTION(name)                    \
    template <auto... values, typename... Arguments> \
    TW_INLINE uint32_t name(Arguments&&...) {        \
        TW_REFUSE(#name);                            \
        return 0;                                    \
    }

#define TW_ECALL "addi x0, x0, %[number]\necall"
#define TW_REGISTER(index) register uint32_t a##index asm("a" #index) = word##index
#define TW_CALL_WITH(...) asm volatile(TW_ECALL : : [number] "i"(number)__VA_OPT__(, ) __VA_ARGS__ : "memory")
#define TW_ASK_WITH(...) asm volatile(TW_ECALL : "+r"(a0) : [number] "i"(number)__VA_OPT__(, ) __VA_ARGS__ : "memory")

namespace tw_device {

// `number` is const so that it stays a constant in a function that is not optimised.
TW_INLINE void call(const tw_call number) { TW_CALL_WITH(); }

TW_INLINE void call(const tw_call number, uint32_t word0) {
    TW_REGISTER(0);
    TW_CALL_WITH("r"(a0));
}

TW_INLINE void call(const tw_call number, uint32_t word0, uint32_t word1) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_CALL_WITH("r"(a0), "r"(a1));
}

TW_INLINE void call(const tw_call number, uint32_t word0, uint32_t word1, uint32_t word2) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_REGISTER(2);
    TW_CALL_WITH("r"(a0), "r"(a1), "r"(a2));
}

TW_INLINE void call(const tw_call number, uint32_t word0, uint32_t word1, uint32_t word2, uint32_t word3,
                    uint32_t word4) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_REGISTER(2);
    TW_REGISTER(3);
    TW_REGISTER(4);
    TW_CALL_WITH("r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(a4));
}

TW_INLINE void call(const tw_call number, uint32_t word0, uint32_t word1, uint32_t word2, uint32_t word3,
                    uint32_t word4, uint32_t word5) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_REGISTER(2);
    TW_REGISTER(3);
    TW_REGISTER(4);
    TW_REGISTER(5);
    TW_CALL_WITH("r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5));
}

TW_INLINE void call(const tw_call number, uint32_t word0, uint32_t word1, uint32_t word2, uint32_t word3,
                    uint32_t word4, uint32_t word5, uint32_t word6, uint32_t word7) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_REGISTER(2);
    TW_REGISTER(3);
    TW_REGISTER(4);
    TW_REGISTER(5);
    TW_REGISTER(6);
    TW_REGISTER(7);
    TW_CALL_WITH("r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a6), "r"(a7));
}

TW_INLINE uint32_t ask(const tw_call number, uint32_t word0) {
    TW_REGISTER(0);
    TW_ASK_WITH();
    return a0;
}

TW_INLINE uint32_t ask(const tw_call number, uint32_t word0, uint32_t word1) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_ASK_WITH("r"(a1));
    return a0;
}

TW_INLINE uint32_t ask(const tw_call number, uint32_t word0, uint32_t word1, uint32_t word2) {
    TW_REGISTER(0);
    TW_REGISTER(1);
    TW_REGISTER(2);
    TW_ASK_WITH("r"(a1), "r"(a2));
    return a0;
}

// Returns `address`, having told the checker that it is that of a page of the tensor at `base`.
TW_INLINE uint32_t note_page(bool is_dram, uint32_t address, uint32_t base, uint32_t page) {
    if (is_dram) {
        asm(".insn r 0x0B, %3, 0, %0, %z1, %z2" : "+r"(address) : "rJ"(base), "rJ"(page), "i"(TW_NOTE_DRAM_PAGE));
    } else {
        asm(".insn r 0x0B, %3, 0, %0, %z1, %z2" : "+r"(address) : "rJ"(base), "rJ"(page), "i"(TW_NOTE_L1_PAGE));
    }
    return address;
}

// With a deduced type it is instantiated where it is used, which may be in a precompiled header.
template <tw_note kind>
TW_INLINE auto note(uint32_t first = 0, uint32_t second = 0) {
    asm volatile(".insn r 0x0B, %0, %1, x0, %z2, %z3" : : "i"(kind % 8), "i"(kind / 8), "rJ"(first), "rJ"(second));
}

// A member for the API's objects. GCC 12 leaves a const object in memory, to be loaded again after every call, unless
// its class has a mutable member.
struct Nothing {};
#define TW_KEEP_IN_REGISTERS [[no_unique_address]] mutable ::tw_device::Nothing tw_nothing_ = {}

TW_INLINE tw_firmware& firmware() { return *reinterpret_cast<tw_firmware*>(TW_PRIVATE_BASE); }

}  // namespace tw_device

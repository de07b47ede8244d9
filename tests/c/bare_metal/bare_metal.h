/* All that a test's program has beneath it. */
#pragma once

#include <stdint.h>

#include "layout.h"

#define WORD(address) (*(volatile uint32_t *)(address))
#define BYTE(address) (*(volatile uint8_t *)(address))
#define in (&WORD(INPUT))
#define out (&WORD(OUTPUT))

#define WALL_CLOCK WORD(0xFFB121F0)
/* Written, it sends to that processor. Read, it receives from it. */
#define MAILBOX(peer) WORD(0xFFEC0000 + 0x1000 * ((peer) ? (peer)-1 : 0))
#define HAS_MAIL(peer) (&MAILBOX(peer))[1]
#define STREAM(number, index) WORD(0xFFB40000 + 0x1000 * (number) + 4 * (index))
#define CONFIG(index) WORD(0xFFEF0000 + 4 * (index))
#define PUSH WORD(0xFFE40000)

#define AWAIT(condition) \
    do {                 \
    } while (!(condition))

/* Runs `text`, in which %0 is the result and %1 and %2 are the operands. */
#define ASM(text, a, b)                                                                  \
    ({                                                                                   \
        uint32_t result_;                                                                \
        __asm__ volatile(text : "=&r"(result_) : "r"(a), "r"(b) : "memory", "t0", "t1"); \
        result_;                                                                         \
    })

/* The same with the other extensions. FLOAT also has the operands in f1 and f2, and gives f0. */
#define VECTOR(text, a, b) ASM(".option push; .option arch, +v, +zfh;" text "; .option pop", a, b)
#define FLOAT(text, a, b) VECTOR("fmv.w.x f1, %1; fmv.w.x f2, %2;" text "; fmv.x.w %0, f0", a, b)

static inline void pause(uint32_t cycles) {
    const uint32_t start = WALL_CLOCK;
    AWAIT(WALL_CLOCK - start >= cycles);
}

/* ---- The NoC ---- */

#define NIU(noc, offset) WORD(0xFFB20000 + 0x10000 * (noc) + (offset))
#define COUNTER(noc, index) NIU(noc, 0x200 + 4 * (index))
#define HERE NIU(0, 0x148)

enum { ATOMIC_REPLIES, WRITE_ACKS, READ_REPLIES, WRITES_SENT = 10, POSTED_WRITES_SENT, OUTSTANDING = 16 };
enum { READ, ATOMIC, WRITE, MASKED = 4, INLINE = 8, ANSWERED = 16, MULTICAST = 32, LOOPS_BACK = 1 << 17 };

/* The fields of a command buffer. */
typedef struct {
    uint32_t from, from_high, from_tile, to, to_high, to_tile, tag, control, length, length_high, data;
} command;

static inline void issue(uint32_t noc, command fields) {
    for (uint32_t i = 0; i < sizeof fields / 4; ++i) {
        NIU(noc, 4 * i) = ((const uint32_t *)&fields)[i];
    }
    NIU(noc, 0x40) = 1;
}

/* Waits for the one reply. */
static inline void complete(uint32_t counter, command fields) {
    const uint32_t before = COUNTER(0, counter);
    issue(0, fields);
    AWAIT(COUNTER(0, counter) != before);
}

static inline void read_from(uint32_t tile, uint64_t from, uint32_t to, uint32_t bytes) {
    complete(READ_REPLIES, (command){from, from >> 32, tile, to, 0, HERE, 0, READ, bytes});
}

static inline void write_to(uint32_t tile, uint64_t to, uint32_t from, uint32_t bytes) {
    complete(WRITE_ACKS, (command){from, 0, HERE, to, to >> 32, tile, 0, WRITE | ANSWERED, bytes});
}

/* The compiler calls it to clear a structure. */
__attribute__((used, weak)) void *memset(void *to, int value, __SIZE_TYPE__ bytes) {
    while (bytes--) {
        ((volatile uint8_t *)to)[bytes] = value;
    }
    return to;
}

__attribute__((section(".entry"))) void program(uint32_t self, uint32_t core);

/* The least firmware that runs launches. BRISC releases the others, and starts them whenever the go byte is set. */
#include "bare_metal.h"

/* An entry of 8 bytes for each processor. */
__asm__(
    ".section .entry, \"ax\"\n"
    ".irp self, 0, 1, 2, 3, 4\n li a0, \\self\n j 1f\n .endr\n"
    "1: li sp, 0xFFB01000\n j boot\n"
    ".text");

static void run_program(uint32_t self) {
    if (WORD(ENABLES) >> self & 1) {
        ((void (*)(uint32_t, uint32_t))(WORD(CONFIG_BASE) + WORD(TEXT_OFFSETS + 4 * self)))(self, HERE - CORE(0));
    }
}

static void release_others(void) {
    for (uint32_t thread = 0; thread < 3; ++thread) {
        WORD(0xFFB12228 + 4 * thread) = FIRMWARE + 8 * (TRISC0 + thread);
    }
    WORD(0xFFB12234) = 7;
    WORD(0xFFB12238) = FIRMWARE + 8 * NCRISC;
    WORD(0xFFB1223C) = 1;
    WORD(SUBORDINATES) = 0x01010101;
    WORD(SOFT_RESET) = 0;
}

void boot(uint32_t self) {
    pause(3000); /* as the vendor's firmware does */
    while (self != BRISC) {
        BYTE(SUBORDINATES + self - 1) = 0;
        AWAIT(BYTE(SUBORDINATES + self - 1));
        run_program(self);
    }
    release_others();
    AWAIT(!WORD(SUBORDINATES));
    for (;;) {
        BYTE(GO_BYTE) = 0;
        AWAIT(BYTE(GO_BYTE) == GO_RUN);
        WORD(SUBORDINATES) = 0x01010101;
        run_program(BRISC);
        AWAIT(!WORD(SUBORDINATES));
        ++WORD(LAUNCHES);
    }
}

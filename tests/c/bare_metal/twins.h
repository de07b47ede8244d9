/* What twins.c and its host agree on. */
#pragma once

enum {
    PUSH_EARLY,
    WAIT_FOR_TOO_FEW,
    REUSE_SOURCE,
    WAIT_FOR_TOO_LITTLE,
    MISCOUNT,
    PUSH_TOO_FEW,
    USE_MISSING_ARGUMENT,
    LACK_INIT,
    LACK_DEST
};

/* The arguments come first in a launch's part of L1. */
enum { ARGUMENTS = 0x7000, SEMAPHORES = 0x7010, CB_TABLE = 0x7030, CBS = 0x30000 };
enum { CB_COUNT = 2, CB_PAGES = 2, PAGE_BYTES = 64 };

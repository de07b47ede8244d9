/* How calls fail. The library never exits or aborts. */
#pragma once

#if defined(__GNUC__)
#define TW_API __attribute__((visibility("default")))
#else
#define TW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Each status says whose fault it is. */
typedef enum {
    TW_OK = 0,
    TW_ERROR_ARGUMENT,     /* the caller's: a wrong shape, type, placement or setting */
    TW_ERROR_DEVICE_FULL,  /* the caller's: no room in the chip's L1 or DRAM */
    TW_ERROR_COMPILE,      /* the kernel's: it does not compile or link */
    TW_ERROR_KERNEL,       /* the kernel's or the launch's: the last run has an error finding */
    TW_ERROR_NOT_MODELLED, /* a gap in Tilewright */
    TW_ERROR_SYSTEM,       /* this computer's: no memory, no compiler, a full disk */
    TW_ERROR_INTERRUPTED
} tw_status;

typedef struct {
    tw_status status;
    char message[8192];
} tw_error;

#ifdef __cplusplus
}
#endif

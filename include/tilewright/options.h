/* A device's settings. Each has a name, such as "cycle_limit", and a variable, such as TILEWRIGHT_CYCLE_LIMIT. */
#pragma once

#include "tilewright/precision.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every form gives the same bits. */
typedef enum { TW_FORM_BEST, TW_FORM_PORTABLE, TW_FORM_AVX2, TW_FORM_AVX512 } tw_simd_form;

/* A field left zero has its default. */
typedef struct {
    const char *chip;        /* p150, p150-12x10, p150-13x10 or p100 */
    const char *cxx;         /* the RV32 compiler */
    uint32_t threads;        /* that do tile arithmetic; by default one for each CPU */
    tw_simd_form simd;       /* best, portable, avx2 or avx512 */
    uint32_t worker_l1_size; /* bytes of each core's L1 for CBs and tensors; the rest holds code and arguments */
    uint32_t l1_small_size;  /* bytes of those that are set aside at the top */
    /* These can change between launches. */
    tw_checks checks;         /* on, off or strict */
    const char *checks_off;   /* rules that stay silent, such as "stale-poll,precision" */
    uint64_t seed;            /* 0 for the predicted timing; any other perturbs it */
    uint64_t cycle_limit;     /* at which a launch is given up */
    tw_arithmetic arithmetic; /* card, ideal or compare */
    const char *suppressions; /* the path of a file of findings that are known and accepted */
} tw_options;

/* The name of each setting; NULL past the last. */
TW_API const char *tw_option_name(uint32_t index);
/* Sets one from text. A string field keeps the pointer. */
TW_API tw_status tw_options_set(tw_options *options, const char *name, const char *value, tw_error *error);
/* Sets each whose variable is set and not empty. */
TW_API tw_status tw_options_from_environment(tw_options *options, tw_error *error);

#ifdef __cplusplus
}
#endif

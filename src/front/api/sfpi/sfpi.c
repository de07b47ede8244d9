#include "front/api/sfpi/sfpi.h"

#include <stdlib.h>

#include "front/api/sfpi/state.h"

tw_sfpi *tw_sfpi_create(void) {
    tw_sfpi *sfpi = aligned_alloc(alignof(tw_sfpi), sizeof(tw_sfpi));
    if (sfpi) {
        tw_sfpi_reset(sfpi);
    }
    return sfpi;
}

void tw_sfpi_destroy(tw_sfpi *sfpi) { free(sfpi); }

void tw_sfpi_reset(tw_sfpi *sfpi) {
    tw_values_reset(&sfpi->pool);
    sfpi->tile = sfpi->cursor = sfpi->face_start = 0;
    sfpi->unfinished = NULL;
}

tw_sfpi_result tw_sfpi_run(tw_sfpi *sfpi, const tw_sfpi_context *context, const uint32_t args[4]) {
    return TW_SELECT_BACKEND(tw_sfpi_run, context->simd)(sfpi, context, args);
}

uint32_t *tw_sfpi_taint(tw_sfpi *sfpi, uint32_t handle) {
    tw_sfpi_value *value = tw_values_find(&sfpi->pool, handle);
    return value ? &value->taint : NULL;
}

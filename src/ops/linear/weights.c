#include "tilewright/ops/weights.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/modes.h"
#include "tilewright/spec.h"

/* Two integers of GRID_BITS have a product that the matrix unit adds without rounding. It reads WEIGHT_BITS of any
 * other weight, and would cut the rest. */
enum { GRID_BITS = 6, GRID_LIMIT = 63, WEIGHT_BITS = 10 };

void tw_fold_affine(const float *gamma, const float *beta, const tw_host_linear *layer, float *weight, float *bias) {
    const tw_modes callers = tw_set_standard_modes();
    for (size_t column = 0; column < layer->n; ++column) {
        double sum = layer->bias ? layer->bias[column] : 0;
        for (size_t row = 0; beta && row < layer->k; ++row) {
            sum += (double)beta[row] * layer->weight[row * layer->n + column];
        }
        bias[column] = (float)sum;
    }
    for (size_t row = 0; row < layer->k; ++row) {
        for (size_t at = row * layer->n; at < (row + 1) * layer->n; ++at) {
            weight[at] = gamma ? gamma[row] * layer->weight[at] : layer->weight[at];
        }
    }
    tw_restore_modes(&callers);
}

static size_t part_rows(size_t k) { return (k + TW_TILE - 1) / TW_TILE * TW_TILE; }

size_t tw_kcat_rows(size_t k) { return 3 * part_rows(k) + TW_TILE; }

/* The power of two of which `largest` is less than 2^bits. */
static double step_for(double largest, int bits) {
    int exponent = 0;
    frexp(largest, &exponent);
    return ldexp(1, exponent - bits);
}

static float as_weight(double value) {
    const double step = step_for(value, WEIGHT_BITS);
    return (float)(rint(value / step) * step);
}

/* The halves lie in one group of products, so each phase rounds the low one to the scale of the high. It comes
 * through whole only if it starts no more than GRID_BITS below, so the high half is made to leave that much. */
static void split_bias(double bias, float *high, float *low) {
    const double step = step_for(bias, WEIGHT_BITS), least_low = step_for(bias, GRID_BITS + 1);
    *high = bias == 0 ? 0 : (float)copysign(floor((fabs(bias) - least_low) / step) * step, bias);
    *low = as_weight(bias - *high);
}

static void pack_column(const tw_host_linear *layer, size_t column, float *packed) {
    const size_t n = layer->n, end = layer->k * n, part = part_rows(layer->k) * n;
    float largest = 0;
    for (size_t at = column; at < end; at += n) {
        largest = fmaxf(largest, fabsf(layer->weight[at]));
    }
    const double step = step_for(largest, GRID_BITS);
    for (size_t at = column; at < end; at += n) {
        const double value = layer->weight[at];
        const double high = fmax(-GRID_LIMIT, fmin(GRID_LIMIT, rint(value / step))) * step;
        packed[at] = (float)high;
        packed[part + at] = as_weight(value - high);
        packed[2 * part + at] = as_weight(value);
    }
    split_bias(layer->bias ? layer->bias[column] : 0, &packed[3 * part + column], &packed[3 * part + n + column]);
}

static tw_status require_finite(const char *name, const float *values, size_t count, tw_error *error) {
    for (size_t at = 0; values && at < count; ++at) {
        if (!isfinite(values[at])) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "pack_kcat: %s must be finite, and element %zu is %g", name, at,
                           values[at]);
        }
    }
    return TW_OK;
}

tw_status tw_pack_kcat(const tw_host_linear *layer, float *packed, tw_error *error) {
    if (require_finite("weight", layer->weight, layer->k * layer->n, error) != TW_OK ||
        require_finite("bias", layer->bias, layer->n, error) != TW_OK) {
        return TW_ERROR_ARGUMENT;
    }
    memset(packed, 0, tw_kcat_rows(layer->k) * layer->n * sizeof *packed);
    const tw_modes callers = tw_set_standard_modes();
    for (size_t column = 0; column < layer->n; ++column) {
        pack_column(layer, column, packed);
    }
    tw_restore_modes(&callers);
    return TW_OK;
}

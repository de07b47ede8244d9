// The statistics exchange of a norm, for whichever data-movement kernel runs it.
#pragma once

#include "common/exchange.h"
#include "layer_norm/job.h"

namespace tw::norm {

inline Exchange exchange_of(const tw_norm_shape& shape, const tw_norm_work& work, uint32_t first_core_word) {
    const uint32_t first_peer_word = first_core_word + words_in<tw_norm_work>;
    return {TW_NORM_CB_PARTIAL, TW_NORM_CB_GATHERED, 0, shape.members, work.member, first_peer_word};
}

}  // namespace tw::norm

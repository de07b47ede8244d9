// Produces the gate, gamma and beta. A bank takes as long for one of their short reads as for a third of a bf16 tile,
// so of the cores that need the same columns, only a team's leader reads them, and it writes them to its followers.
#pragma once

#include "api/dataflow/dataflow_api.h"
#include "common/tiles.h"
#include "layer_norm/job.h"

namespace tw::norm {

template <const tw_norm_settings& settings, uint32_t first_tensor>
class Vectors {
    using J = Job<settings>;

public:
    Vectors(const J& job, uint32_t first_core_word) : job_(job), team_(core_args<tw_norm_team>(first_core_word)) {}

    // Fills those of the three CBs that are in `cbs`. A core with fewer tiles than the widest does too, so they wrap.
    template <uint32_t cbs>
    void fill(uint32_t batch) {
        fill_together<cbs & 1 << TW_NORM_CB_GATE>(batch);
        fill_together<cbs&(1 << TW_NORM_CB_GAMMA | 1 << TW_NORM_CB_BETA)>(batch);
        if (team_.followers != 0) {
            noc_async_atomic_barrier();
        }
    }

private:
    template <uint32_t cbs, uint32_t cb = TW_NORM_CB_GATE, typename Visit>
    static void for_each_cb(Visit visit) {
        if constexpr (cbs >> cb & 1) {
            visit(std::integral_constant<uint32_t, cb>{});
        }
        if constexpr (cb < TW_NORM_CB_BETA) {
            for_each_cb<cbs, cb + 1>(visit);
        }
    }

    template <uint32_t cbs>
    void fill_together(uint32_t batch) {
        for (uint32_t tile = 0; cbs != 0 && tile < job_.shape.vector_tiles; ++tile) {
            const uint32_t first = tile * TW_NORM_VECTOR_PARTS;
            for_each_cb<cbs>([](auto cb) { cb_reserve_back(cb, 1); });
            if (first < job_.work.tiles && team_.follows) {
                noc_semaphore_wait_min(reinterpret_cast<volatile tt_l1_ptr uint32_t*>(arrivals()), ++received_);
            } else if (first < job_.work.tiles) {
                for_each_cb<cbs>([&](auto cb) { start_tile<cb>(batch, first); });
                noc_async_read_barrier();
                pass_on<cbs>();
            }
            for_each_cb<cbs>([](auto cb) { cb_push_back(cb, 1); });
        }
    }

    // Only row 0 of a vector's tile holds anything: a piece of each upper face.
    template <uint32_t cb>
    void start_tile(uint32_t batch, uint32_t first) const {
        constexpr uint32_t element_bytes = J::tile_bytes(cb) / tile_elements;
        constexpr uint32_t face_bytes = face_elements * element_bytes, row_bytes = face_side * element_bytes;
        const auto vector = tensor<first_tensor + TW_NORM_GATE + cb - TW_NORM_CB_GATE>();
        const uint32_t base = get_write_ptr(cb);
        const uint32_t page = J::is_per_batch(cb) ? batch * job_.shape.row_tiles : 0;
        // The cores of other rows want the same pages. Each starts with another, so as not to queue at one bank.
        const uint32_t count = job_.end_of(first, TW_NORM_VECTOR_PARTS) - first;
        for (uint32_t i = 0, part = job_.work.first_row % count; i < count;
             ++i, part = part + 1 < count ? part + 1 : 0) {
            const uint64_t from = vector.get_noc_addr(page + job_.column_of(first + part));
            const uint32_t to = base + element_index(part * 4, 0) * element_bytes;
            noc_async_read<row_bytes>(from, to, row_bytes);
            noc_async_read<row_bytes>(from + face_bytes, to + face_bytes, row_bytes);
        }
    }

    // A follower's CBs have room: vectors that a team shares are filled only once.
    template <uint32_t cbs>
    void pass_on() const {
        if (team_.followers == 0) {
            return;
        }
        for_each_follower([](uint64_t core) {
            for_each_cb<cbs>([core](auto cb) {
                noc_async_write_one_packet(get_write_ptr(cb), core | get_write_ptr(cb), J::tile_bytes(cb));
            });
        });
        noc_async_write_barrier();
        for_each_follower([](uint64_t core) { noc_semaphore_inc(core | arrivals(), 1); });
    }

    template <typename Send>
    void for_each_follower(Send send) const {
        for (uint32_t i = 0; i < team_.followers; ++i) {
            send(get_noc_addr(team_.follower[i] >> 8, team_.follower[i] & 0xFF, 0));
        }
    }

    static uint32_t arrivals() { return get_semaphore(TW_NORM_SEMAPHORE_VECTORS); }

    const J& job_;
    const tw_norm_team team_;
    uint32_t received_ = 0;
};

}  // namespace tw::norm

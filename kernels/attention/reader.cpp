// Consumes k, q and the mask (tensors 0 to 2). Produces each pass's queries, and each chunk's keys and masks.
#include "attention/stream.h"

namespace attention {
namespace {

using Queries = Operand<1, ATTENTION_CB_QUERIES>;

void start_queries(const Pass& pass) {
    const attention_extent depth = pass.shape.depth;
    const Queries queries;
    cb_reserve_back(ATTENTION_CB_QUERIES, pass.shape.pass_rows * depth.tiles);
    for (uint32_t row = 0; row < pass.rows; ++row) {
        queries.start_reading(pass.batch, pass.query_head(row), with_padding(pass.position(row), 1, 0), whole(depth, 1),
                              get_write_ptr(ATTENTION_CB_QUERIES) + row * depth.tiles * Queries::tile_bytes);
    }
}

void push_queries(const Pass& pass) {
    const attention_extent depth = pass.shape.depth;
    finish_reading();
    if (pass.rows > 0) {
        Queries::clear_padding(with_padding(0, pass.rows, depth.tiles), whole(depth, 1),
                               get_write_ptr(ATTENTION_CB_QUERIES));
    }
    cb_push_back(ATTENTION_CB_QUERIES, pass.shape.pass_rows * depth.tiles);
}

template <uint32_t cb>
void fetch_mask(const Pass& pass, uint32_t row, Keys keys) {
    const Operand<2, cb> mask;
    cb_reserve_back(cb, pass.shape.chunk_keys);
    mask.start_reading(pass.batch, pass.query_head(row), with_padding(pass.position(row), 1, 0),
                       with_padding(keys.first, keys.count, 1), get_write_ptr(cb));
    finish_reading();
    if constexpr (settings.mask == ATTENTION_ROW_MASK) {
        tw::replicate_first_row<mask.tile_bytes / tw::tile_elements>(get_write_ptr(cb), keys.count);
    }
    cb_push_back(cb, pass.shape.chunk_keys);
}

}  // namespace
}  // namespace attention

void kernel_main() {
    using namespace attention;
    const auto shape = tw::common_args<attention_shape>();
    Stream<0, ATTENTION_CB_KEYS, ATTENTION_KEY_SEMAPHORES> keys(shape, shape.chunk_keys * shape.depth.tiles);
    for_each_pass(shape, [&](const Pass& pass) {
        start_queries(pass);
        for_each_part({0, pass.keys}, shape.chunk_keys, [&](Keys chunk) {
            keys.fetch(pass, with_padding(chunk.first, chunk.count, 1), whole(shape.depth, chunk.count), [&] {
                if (chunk.first == 0) {
                    push_queries(pass);
                }
            });
            pass.for_each_row(chunk, [&](uint32_t row, Keys seen) {
                if constexpr (masked) {
                    fetch_mask<ATTENTION_CB_MASK>(pass, row, seen);
                }
            });
        });
    });
    keys.finish();
}

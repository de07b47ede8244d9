// Moves the rows of the parts' tiles to their places in y, and zeroes its padding. It runs on both data-movement
// processors. Consumes the tensors from 1 on. Produces tensor 0.
#include "api/dataflow/dataflow_api.h"

#include "common/arguments.h"
#include "common/numbers.h"
#include "common/tiles.h"
#include "concat/layout.h"

namespace {

using tw::face_side;
using tw::tile_side;

constexpr auto settings = tw::settings<concat_settings>();
constexpr uint32_t tile_bytes = tw::tile_elements * settings.element_bytes;
constexpr uint32_t face_row_bytes = face_side * settings.element_bytes, face_bytes = face_side * face_row_bytes;

constexpr uint32_t row_offset(uint32_t row) { return tw::element_index(row, 0) * settings.element_bytes; }

// The rows of a tile that are not padding, and where they go.
struct Piece {
    uint32_t rows, first_row, column;
};

class Mover {
public:
    template <uint32_t index = 0>
    void move_parts() const {
        const auto part = tw::common_args<concat_part>(tw::words_in<concat_shape> + index * tw::words_in<concat_part>);
        const uint32_t end = tw::least(share_.first_tile + share_.tiles, part.first_tile + part.tiles);
        const auto source = tw::tensor<1 + index>();
        for (uint32_t first = share_.first_tile < part.first_tile ? part.first_tile : share_.first_tile; first < end;
             first += CONCAT_STAGE_TILES) {
            const uint32_t count = tw::least(end - first, CONCAT_STAGE_TILES);
            Piece pieces[CONCAT_STAGE_TILES];
            noc_async_writes_flushed();
            for (uint32_t i = 0, page = first - part.first_tile; i < count; ++i, ++page) {
                pieces[i] = piece_of(part, page);
                noc_async_read_one_packet(source.get_noc_addr(page), stage_ + i * tile_bytes,
                                          row_offset(pieces[i].rows - 1) + face_bytes + face_row_bytes);
            }
            noc_async_read_barrier();
            for (uint32_t i = 0; i < count; ++i) {
                send(pieces[i], stage_ + i * tile_bytes);
            }
        }
        if constexpr (index + 1 < settings.parts) {
            move_parts<index + 1>();
        }
    }

private:
    [[gnu::noinline]] Piece piece_of(const concat_part& part, uint32_t page) const {
        const uint32_t tiles_down = (part.matrix_rows + tile_side - 1) / tile_side;
        const uint32_t tile_row = page / shape_.tiles_across, top = tile_row % tiles_down * tile_side;
        return {tw::least(part.matrix_rows - top, tile_side),
                part.first_row + tile_row / tiles_down * part.matrix_rows + top, page % shape_.tiles_across};
    }

    // Of the row's left half. Its right half is one face further.
    uint64_t place_of(uint32_t row, uint32_t column) const {
        return y_.get_noc_addr(row / tile_side * shape_.tiles_across + column) + row_offset(row % tile_side);
    }

    // One write takes the rows that share a face both here and in y.
    [[gnu::noinline]] void send(const Piece& piece, uint32_t tile) const {
        if (piece.column + 1 == shape_.tiles_across && shape_.last_width < tile_side) {
            tw::fill_columns<settings.element_bytes>(tile, shape_.last_width, 0, piece.rows);
        }
        uint32_t to_row = piece.first_row;
        for (uint32_t row = 0, run = 0; row < piece.rows; row += run, to_row += run) {
            run = tw::least(piece.rows - row, tw::least(face_side - row % face_side, face_side - to_row % face_side));
            const uint32_t from = tile + row_offset(row);
            const uint64_t to = place_of(to_row, piece.column);
            noc_async_write_one_packet(from, to, run * face_row_bytes);
            noc_async_write_one_packet(from + face_bytes, to + face_bytes, run * face_row_bytes);
        }
        for (; to_row >= shape_.rows && to_row % tile_side != 0; ++to_row) {
            const uint64_t to = place_of(to_row, piece.column);
            noc_async_write_one_packet(MEM_ZEROS_BASE, to, face_row_bytes);
            noc_async_write_one_packet(MEM_ZEROS_BASE, to + face_bytes, face_row_bytes);
        }
    }

    const concat_shape shape_ = tw::common_args<concat_shape>();
    const concat_share share_ = tw::core_args<concat_share>();
    const decltype(tw::tensor<0>()) y_ = tw::tensor<0>();
    const uint32_t stage_ = get_write_ptr(CONCAT_CB_STAGE + noc_index);
};

}  // namespace

void kernel_main() {
    Mover().move_parts();
    noc_async_write_barrier();
}

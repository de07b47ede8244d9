// The compute threads' numbers, and a tile's dimensions.
#pragma once

#include "llk_defs.h"

namespace ckernel {

enum ThreadId { BriscThreadId, UnpackThreadId, MathThreadId, PackThreadId };

constexpr uint32_t FACE_HEIGHT = 16, FACE_WIDTH = 16, FACE_R_DIM = 16, FACE_C_DIM = 16, FACE_SIZE = 256;
constexpr uint32_t TILE_HEIGHT = 32, TILE_WIDTH = 32, TILE_R_DIM = 32, TILE_C_DIM = 32, TILE_NUM_FACES = 4;

// The last template argument is the tile's shape.
template <DstSync sync, bool wide, auto>
constexpr uint32_t get_dest_max_tiles() {
    return (sync == SyncFull ? 16 : 8) / (wide ? 2 : 1);
}

}  // namespace ckernel

// The bytes and the shape of a tile.
#pragma once

#include "tensix_types.h"

namespace tw_device {

constexpr uint32_t tile_bytes(DataFormat format, uint32_t elements = 1024) {
    const uint32_t exponents = elements < 256 ? 16 : elements / 16;
    switch (format) {
    case DataFormat::Float32:
    case DataFormat::Tf32:
    case DataFormat::Int32:
    case DataFormat::UInt32:
        return 4 * elements;
    case DataFormat::Float16:
    case DataFormat::Float16_b:
    case DataFormat::UInt16:
        return 2 * elements;
    case DataFormat::Int8:
    case DataFormat::UInt8:
    case DataFormat::Lf8:
    case DataFormat::Fp8_e4m3:
        return elements;
    case DataFormat::Bfp4:
    case DataFormat::Bfp4_b:
        return exponents + elements / 2;
    case DataFormat::Bfp2:
    case DataFormat::Bfp2_b:
        return exponents + elements / 4;
    default:
        return exponents + elements;
    }
}

// A table whose entries are all alike.
struct Uniform {
    uint8_t value;
    constexpr uint8_t operator[](uint32_t) const { return value; }
};

}  // namespace tw_device

// Every tile is 32 x 32.
constexpr tw_device::Uniform unpack_tile_r_dim{32}, unpack_tile_c_dim{32}, unpack_tile_num_faces{4},
    unpack_tile_face_r_dim{16}, unpack_num_faces_r_dim{2}, unpack_num_faces_c_dim{2}, unpack_partial_face{0},
    unpack_narrow_tile{0};
constexpr tw_device::Uniform pack_tile_r_dim{32}, pack_tile_c_dim{32}, pack_tile_num_faces{4}, pack_tile_face_r_dim{16},
    pack_num_faces_r_dim{2}, pack_num_faces_c_dim{2}, pack_partial_face{0}, pack_narrow_tile{0};

// Stands in front of a helper header of the vendor's stock kernels, which is found under TT_METAL_HOME.
//
// GCC 12 crashes if an alias template takes a member of a class-type argument whose type is not yet known. So the
// header's four such aliases are renamed, and reached through others that first convert the argument.
#pragma once

#define CopyTile CopyTileOfKnownType
#define PackTile PackTileOfKnownType
#define BinaryFpu BinaryFpuOfKnownType
#define DestReuseBinary DestReuseBinaryOfKnownType
#include_next "ttnn/cpp/ttnn/kernel_lib/eltwise/api/chain.hpp"
#undef CopyTile
#undef PackTile
#undef BinaryFpu
#undef DestReuseBinary

namespace compute_kernel_lib {

template <auto from, Dst slot = Dst::D0>
using CopyTile = CopyTileOfKnownType<InputSpec(from), slot>;

template <auto to, Dst slot = Dst::D0>
using PackTile = PackTileOfKnownType<OutputSpec(to), slot>;

template <BinaryFpuOp op, auto left, auto right, Dst slot = Dst::D0, DestAccumulation adds = DestAccumulation::Disabled>
using BinaryFpu = BinaryFpuOfKnownType<op, InputSpec(left), BroadcastInputSpec(right), slot, adds>;

template <BinaryFpuOp op, auto from, DestReuseType reuse, Dst slot = Dst::D0>
using DestReuseBinary = DestReuseBinaryOfKnownType<op, InputSpec(from), reuse, slot>;

}  // namespace compute_kernel_lib

// How the host describes a tensor's placement, for kernels that are told.
#pragma once

namespace tt::tt_metal {

enum class TensorMemoryLayout { INTERLEAVED, HEIGHT_SHARDED = 2, WIDTH_SHARDED, BLOCK_SHARDED, ND_SHARDED };
enum class ShardOrientation { ROW_MAJOR, COL_MAJOR };
enum class BufferType { DRAM, L1, SYSTEM_MEMORY, L1_SMALL, TRACE };

}  // namespace tt::tt_metal

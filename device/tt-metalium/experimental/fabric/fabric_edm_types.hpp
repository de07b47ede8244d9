// The fabric is not modelled, but kernels for one chip include headers that name its shapes.
#pragma once

namespace tt::tt_fabric {
enum class Topology { NeighborExchange, Linear, Ring, Mesh, Torus };
}

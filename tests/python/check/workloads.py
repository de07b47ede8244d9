"""Small launches of the library's ops that between them take every path of its kernels."""

import torch
import ttnn

from tilewright import ops


def grid(width, height):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(width - 1, height - 1))])


def sharded(kind, cores, shape):
    layout = getattr(ttnn.TensorMemoryLayout, f"{kind}_SHARDED")
    return ttnn.MemoryConfig(layout, ttnn.BufferType.L1, ttnn.ShardSpec(cores, shape, ttnn.ShardOrientation.ROW_MAJOR))


def workloads(device):
    """Functions that each make one or two launches, the cheapest of each op first."""

    def ones(*shape, dtype=ttnn.bfloat16, memory=ttnn.DRAM_MEMORY_CONFIG):
        on_host = ttnn.from_torch(torch.ones(shape), dtype, layout=ttnn.TILE_LAYOUT)
        return ttnn.to_device(on_host, device, memory_config=memory)

    def norm(shape, dtype=ttnn.float32, memory=ttnn.DRAM_MEMORY_CONFIG, fused=True, **options):
        x, residual = (ones(*shape, dtype=dtype, memory=memory) for _ in range(2))
        vector = ones(1, shape[-1])
        extras = {"residual": residual, "gate": vector, "return_sum": True} if fused else {}
        return ops.layer_norm(x, vector, vector, **extras, **options)

    def crowded(free_kilobytes, launch, *arguments, **options):
        """With so little L1 that operands are streamed."""
        view = ttnn.get_memory_view(device, ttnn.BufferType.L1)
        tiles = (view.largest_contiguous_bytes_free_per_bank - 1024 * free_kilobytes) // 2048
        shape = ttnn.Shape([32 * view.num_banks, 32 * tiles])
        filler = ttnn.allocate_tensor_on_device(shape, ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.L1_MEMORY_CONFIG)
        try:
            launch(*arguments, **options)
        finally:
            ttnn.deallocate(filler)

    def scaler():
        """A piece that no op uses."""
        source = '#include "common/tiles.h"\nvoid kernel_main() { tw::push_scaler<2>(0, 0x3F80); }'
        text = ttnn.KernelDescriptor.SourceType.SOURCE_CODE
        kernel = ttnn.KernelDescriptor(source, text, grid(1, 1), config=ttnn.ReaderConfigDescriptor())
        page = ttnn.CBFormatDescriptor(buffer_index=0, data_format=ttnn.bfloat16, page_size=2048)
        cb = ttnn.CBDescriptor(total_size=2048, core_ranges=grid(1, 1), format_descriptors=[page])
        ttnn.generic_op([ones(1, 1)] * 2, ttnn.ProgramDescriptor(kernels=[kernel], cbs=[cb]))

    def linear(rows, depth, columns, bias=ttnn.bfloat16):
        return ops.linear(ones(rows, depth), ones(depth, columns), ones(1, columns, dtype=bias))

    def added(rows, depth, columns, gated):
        gate = ones(1, columns) if gated else None
        return ops.linear(ones(rows, depth), ones(depth, columns), residual=ones(rows, columns), gate=gate)

    def prefetched():
        prefetch = ops.Prefetch(ones(320, 1280))
        ops.layer_norm(ones(40, 64), prefetch=prefetch)
        return ops.linear(ones(192, 320), prefetch)

    def fused(rows, depth, columns):
        vector = ones(1, columns)
        return ops.linear_layer_norm(ones(rows, depth), ones(depth, columns), vector, ones(rows, columns), vector)

    def attention(heads, queries, keys, depth, masked=False, **options):
        q, k = ones(heads, queries, depth), ones(heads, keys, depth)
        return ops.attention(q, k, k, mask=ones(queries, keys) if masked else None, **options)

    def gather(strategy):
        x = ones(32 * 9, 64, memory=sharded("HEIGHT", grid(3, 3), [32, 64]))
        return ops.all_gather(x, grid(4, 4), strategy=strategy)

    return {
        "common": [scaler],
        "layer_norm": [
            lambda: norm((1000, 70), strategy="columns"),
            lambda: norm((11000, 200), strategy="rows"),
            lambda: crowded(300, norm, (40, 4100), strategy="rows"),
            lambda: norm((150, 300), ttnn.bfloat16, sharded("BLOCK", grid(3, 3), [64, 128]), strategy="sharded"),
            lambda: norm((120, 2, 40, 40), fused=False, kcat=True),
            lambda: norm((7200, 64), ttnn.bfloat16, fused=False),
            lambda: ops.layer_norm(ones(130, 32, 540), ones(130, 1, 540), strategy="columns", cores_per_row=2),
            prefetched,
        ],
        "linear": [
            lambda: linear(200, 1300, 700),
            lambda: linear(96, 3072, 768),  # with several senders in a team
            lambda: crowded(88, linear, 1400, 160, 1100, ttnn.float32),
            lambda: crowded(60, linear, 330, 1500, 330),
            lambda: added(1400, 64, 1100, gated=False),
            lambda: added(1400, 64, 1100, gated=True),
            prefetched,
        ],
        "linear_layer_norm": [
            lambda: fused(200, 300, 300),
            lambda: crowded(280, fused, 3300, 64, 450),
            lambda: crowded(280, fused, 140, 4000, 32),
            lambda: crowded(280, fused, 140, 4000, 450),
        ],
        "attention": [
            lambda: attention(2, 70, 70, 40, masked=True),
            lambda: attention(120, 100, 40, 32),
            lambda: attention(1, 40, 6000, 160, masked=True),
            lambda: attention(3, 33 * 32, 900, 64),  # large teams, in which some members have no rows
            lambda: crowded(60, lambda: attention(12, 700, 700, 32, causal=True, fidelity=ttnn.MathFidelity.HiFi2)),
        ],
        "axes": [lambda: ops.mean(ones(40, 800), -1), lambda: ops.transpose(ones(2000, 1000))],
        "concat": [lambda: ops.concat_rows([ones(700, 1, 100), ones(40, 100)])],
        "heads": [
            lambda: ops.split_heads(ones(12000, 384), 2),
            lambda: ops.split_heads(ones(200, 384, memory=ttnn.L1_MEMORY_CONFIG), 2),
        ],
        "all_gather": [lambda: gather("two_hop"), lambda: gather("two_hop_dual"), lambda: gather("direct")],
    }

"""Launches a data-movement kernel that is given as text, on one core."""

from tilewright import ttnn

CORE = ttnn.CoreCoord(0, 0)


def launch(device, source, args=(), **more):
    """Returns the run."""
    tile = ttnn.allocate_tensor_on_device(ttnn.Shape([32, 32]), ttnn.bfloat16, ttnn.TILE_LAYOUT, device)
    kernel = ttnn.KernelDescriptor(
        kernel_source=source,
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=ttnn.CoreRangeSet([ttnn.CoreRange(CORE, CORE)]),
        runtime_args=[(CORE, list(args))],
        config=ttnn.ReaderConfigDescriptor(),
        **more,
    )
    ttnn.generic_op([tile, tile], ttnn.ProgramDescriptor(kernels=[kernel], semaphores=[], cbs=[]))
    return device.last_run

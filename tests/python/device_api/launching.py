"""Short forms for launching this folder's kernels on core (0, 0)."""

from pathlib import Path

import ttnn

import tilewright

HERE = Path(__file__).parent
CORE = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])


def upload(device, array, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, memory=ttnn.DRAM_MEMORY_CONFIG):
    return ttnn.from_numpy(array, dtype=dtype, layout=layout, device=device, memory_config=memory)


def cb(index, pages, dtype=ttnn.bfloat16, page_size=2048, cores=CORE):
    page = ttnn.CBFormatDescriptor(buffer_index=index, data_format=dtype, page_size=page_size)
    return ttnn.CBDescriptor(total_size=pages * page_size, core_ranges=cores, format_descriptors=[page])


def kernel(name, config, tensors=(), args=(), cores=CORE):
    """The common arguments are the tensors' addresses, then `args`."""
    return ttnn.KernelDescriptor(
        kernel_source=str(HERE / name),
        core_ranges=cores,
        compile_time_args=[word for t in tensors for word in ttnn.TensorAccessorArgs(t).get_compile_time_args()],
        common_runtime_args=[t.buffer_address() for t in tensors] + list(args),
        config=config,
    )


def launch(device, tensors, kernels, cbs=(), semaphores=()):
    """Returns the last tensor's values. The checker must have found nothing but the older names that some use."""
    program = ttnn.ProgramDescriptor(kernels=list(kernels), semaphores=list(semaphores), cbs=list(cbs))
    result = ttnn.generic_op(list(tensors), program)
    assert [found.message for found in tilewright.last_run(device).findings if found.rule != "dropped-api"] == []
    return ttnn.to_numpy(result)


def cases(name):
    """The enumerators of `enum Case` in a kernel, each with its number."""
    body = (HERE / name).read_text().split("enum Case {")[1].split("}")[0]
    return {case: number for number, case in enumerate(body.replace(",", " ").split())}

"""A stand-in for `ttnn` on a modelled card; see docs/python.md. A name that it lacks is refused as not modelled."""

from tilewright.ttnn import _digest, _ttnn, device, experimental, transformer, types
from tilewright.ttnn._cores import CoreCoord, CoreGrid, CoreRange, CoreRangeSet
from tilewright.ttnn._device import MeshDevice
from tilewright.ttnn._enums import (
    NOC,
    NOC_MODE,
    Arch,
    BufferType,
    CoreType,
    DataMovementProcessor,
    DataType,
    DispatchCoreAxis,
    DispatchCoreType,
    Layout,
    MathFidelity,
    ShardOrientation,
    ShardStrategy,
    StorageType,
    TensorMemoryLayout,
    UnpackToDestMode,
)
from tilewright.ttnn._global_semaphore import (
    create_global_semaphore,
    get_global_semaphore_address,
    reset_global_semaphore_value,
)
from tilewright.ttnn._mesh import (
    ConcatMeshToTensor,
    MeshCoordinate,
    MeshCoordinateRange,
    MeshShape,
    ReplicateTensorToMesh,
    ShardTensorToMesh,
)
from tilewright.ttnn._missing import module_getattr as _module_getattr
from tilewright.ttnn._programs.arguments import RuntimeArgs, RuntimeArgsColProxy, TensorAccessorArgs
from tilewright.ttnn._programs.descriptors import (
    CBDescriptor,
    CBFormatDescriptor,
    ComputeConfigDescriptor,
    DataMovementConfigDescriptor,
    KernelDescriptor,
    ProgramDescriptor,
    ReaderConfigDescriptor,
    SemaphoreDescriptor,
    WriterConfigDescriptor,
    cb_descriptor_from_sharded_tensor,
    get_cb_address,
    merge_program_descriptors,
)
from tilewright.ttnn._programs.generic_op import MeshProgramDescriptor, generic_op
from tilewright.ttnn._stock_ops.activations import UnaryOpType, UnaryWithParam
from tilewright.ttnn._stock_ops.configs import (
    BlackholeComputeKernelConfig,
    DeviceComputeKernelConfig,
    LayerNormDefaultProgramConfig,
    LayerNormShardedMultiCoreProgramConfig,
    MatmulMultiCoreReuseMultiCast1DProgramConfig,
    MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig,
    MatmulMultiCoreReuseMultiCastProgramConfig,
    MatmulMultiCoreReuseProgramConfig,
    MinimalMatmulConfig,
    SDPAProgramConfig,
    WormholeComputeKernelConfig,
    init_device_compute_kernel_config,
)
from tilewright.ttnn._stock_ops.elementwise import (
    abs,
    acos,
    acosh,
    add,
    add_,
    addcmul,
    asin,
    asinh,
    atan,
    atanh,
    ceil,
    clamp,
    cos,
    cosh,
    div,
    divide,
    elu,
    eq,
    erf,
    erfc,
    exp,
    exp2,
    expm1,
    floor,
    ge,
    geglu,
    gelu,
    gt,
    hardsigmoid,
    hardswish,
    hypot,
    isfinite,
    isinf,
    isnan,
    le,
    leaky_relu,
    lerp,
    log,
    log1p,
    log2,
    log10,
    lt,
    maximum,
    minimum,
    mul,
    mul_,
    multiply,
    multiply_,
    ne,
    neg,
    pow,
    rdiv,
    reciprocal,
    relu,
    relu6,
    rsqrt,
    rsub,
    sigmoid,
    sign,
    silu,
    sin,
    sinh,
    sqrt,
    square,
    sub,
    sub_,
    subtract,
    subtract_,
    swiglu,
    tan,
    tanh,
    trunc,
    where,
)
from tilewright.ttnn._stock_ops.layers import layer_norm, linear, matmul, rms_norm
from tilewright.ttnn._stock_ops.moves import (
    clone,
    copy,
    copy_host_to_device_tensor,
    from_device,
    interleaved_to_sharded,
    reallocate,
    reshard,
    sharded_to_interleaved,
    tilize,
    to_device,
    to_layout,
    to_memory_config,
    typecast,
    untilize,
)
from tilewright.ttnn._stock_ops.reductions import argmax, cumsum, max, mean, min, softmax, softmax_in_place, sum
from tilewright.ttnn._stock_ops.selecting import chunk, embedding, gather, scatter, slice, split
from tilewright.ttnn._stock_ops.shaping import (
    concat,
    pad,
    permute,
    repeat,
    repeat_interleave,
    reshape,
    squeeze,
    stack,
    transpose,
    unsqueeze,
    unsqueeze_to_4D,
)
from tilewright.ttnn._tensors.convert import (
    allocate_tensor_on_device,
    as_tensor,
    deallocate,
    from_numpy,
    from_torch,
    get_device_tensors,
    get_memory_config,
    is_tensor_storage_on_device,
    to_numpy,
    to_torch,
)
from tilewright.ttnn._tensors.creation import (
    arange,
    empty,
    empty_like,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from tilewright.ttnn._tensors.memory import (
    DRAM_MEMORY_CONFIG,
    L1_BLOCK_SHARDED_MEMORY_CONFIG,
    L1_HEIGHT_SHARDED_MEMORY_CONFIG,
    L1_MEMORY_CONFIG,
    L1_WIDTH_SHARDED_MEMORY_CONFIG,
    MemoryConfig,
    ShardSpec,
    create_sharded_memory_config,
)
from tilewright.ttnn._tensors.methods import add_methods as _add_methods
from tilewright.ttnn._tensors.spec import TILE_SIZE, Shape, TensorSpec, Tile, TileDescriptor, element_size, tile_size
from tilewright.ttnn._tensors.tensor import Tensor
from tilewright.ttnn._trace import begin_trace_capture, end_trace_capture, execute_trace, release_trace
from tilewright.ttnn._work import corerange_to_cores, grid_to_cores, num_cores_to_corerangeset, split_work_to_cores
from tilewright.ttnn.device import (
    CloseDevice,
    CreateDevice,
    Device,
    DispatchCoreConfig,
    GetNumAvailableDevices,
    ReadDeviceProfiler,
    close_device,
    close_mesh_device,
    get_arch_name,
    get_device_ids,
    get_dram_alignment,
    get_l1_alignment,
    get_max_worker_l1_unreserved_size,
    get_memory_view,
    get_num_devices,
    get_optimal_dram_bank_to_logical_worker_assignment,
    is_blackhole,
    is_wormhole_b0,
    manage_device,
    open_device,
    open_mesh_device,
    synchronize_device,
)

float32 = DataType.FLOAT32
bfloat16 = DataType.BFLOAT16
bfloat8_b = DataType.BFLOAT8_B
bfloat4_b = DataType.BFLOAT4_B
int32 = DataType.INT32
uint32 = DataType.UINT32
uint16 = DataType.UINT16
uint8 = DataType.UINT8
TILE_LAYOUT = Layout.TILE
ROW_MAJOR_LAYOUT = Layout.ROW_MAJOR

__getattr__ = _module_getattr(__name__)
_add_methods()

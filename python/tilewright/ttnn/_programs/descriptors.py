"""The descriptors of a program. As in ttnn, constructors and assignments copy what they are given."""

from __future__ import annotations

import functools
import numbers
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from tilewright.errors import UsageError
from tilewright.ttnn._cores import CoreRangeSet
from tilewright.ttnn._enums import (
    NOC,
    NOC_MODE,
    BufferType,
    CoreType,
    DataMovementProcessor,
    DataType,
    Layout,
    MathFidelity,
    SourceType,
    UnpackToDestMode,
)
from tilewright.ttnn._missing import RefusesUnknownNames
from tilewright.ttnn._programs.arguments import RuntimeArgs, Words, as_runtime_args, as_words
from tilewright.ttnn._tensors.spec import TileDescriptor
from tilewright.ttnn._tensors.tensor import Tensor

_NO_CORES = CoreRangeSet([])
_Self = TypeVar("_Self", bound="_Descriptor")


class _Descriptor(RefusesUnknownNames):
    """With slots, a field that is not modelled cannot be assigned and then ignored."""

    __slots__: tuple[str, ...] = ()

    def _require(self, **arguments: object) -> None:
        missing = [name for name, value in arguments.items() if value is None]
        if 0 < len(missing) < len(arguments):
            kind = type(self).__name__
            raise TypeError(f"a {kind} takes no arguments, or {', '.join(arguments)}; {missing[0]} is missing")

    def __copy__(self: _Self) -> _Self:
        """A launch copies every descriptor, so the fields are not checked again, and the common kinds have no loop."""
        made = object.__new__(type(self))
        for name in self.__slots__:
            setattr(made, name, getattr(self, name))
        return made

    def __repr__(self) -> str:
        fields = (name.lstrip("_") for name in self.__slots__)
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in fields)})"


_copy = operator.methodcaller("__copy__")


def _copies(descriptors: Iterable[_Self]) -> list[_Self]:
    return list(map(_copy, descriptors))


def _checked_field(name: str, *kinds: type) -> Any:
    """A property over the slot `_name`. ttnn converts nothing here: a Path is no str, and 1 is no bool."""
    slot = "_" + name

    def store(self: _Descriptor, value: object) -> None:
        if not isinstance(value, kinds):
            kind = kinds[-1].__name__
            raise TypeError(f"{name} of a {type(self).__name__} must be {kind}, not {type(value).__name__}")
        setattr(self, slot, value)

    return property(operator.attrgetter(slot), store)


def _integer_field(name: str) -> Any:
    """An int is far quicker to tell than an Integral."""
    return _checked_field(name, int, numbers.Integral)


def _copied_field(name: str, copy: Callable[[Any], Any]) -> Any:
    """A property over the slot `_name` that stores `copy(value)`."""
    slot = "_" + name
    return property(operator.attrgetter(slot), lambda self, value: setattr(self, slot, copy(value)))


def _list_field(name: str, copy: Callable[[Any], Any]) -> Any:
    """As in ttnn, reading it gives a new list of the same items, so appending to that changes nothing."""
    slot = "_" + name
    return _copied_field(name, copy).getter(lambda self: list(getattr(self, slot)))


class DataMovementConfigDescriptor(_Descriptor):
    __slots__ = ("noc", "noc_mode", "processor")

    def __init__(
        self,
        processor: DataMovementProcessor = DataMovementProcessor.RISCV_0,
        noc: NOC = NOC.NOC_0,
        noc_mode: NOC_MODE = NOC_MODE.DM_DEDICATED_NOC,
    ) -> None:
        self.processor, self.noc, self.noc_mode = processor, noc, noc_mode


class ReaderConfigDescriptor(_Descriptor):
    __slots__ = ()
    processor, noc, noc_mode = DataMovementProcessor.RISCV_1, NOC.NOC_0, NOC_MODE.DM_DEDICATED_NOC


class WriterConfigDescriptor(_Descriptor):
    __slots__ = ()
    processor, noc, noc_mode = DataMovementProcessor.RISCV_0, NOC.NOC_1, NOC_MODE.DM_DEDICATED_NOC


class ComputeConfigDescriptor(_Descriptor):
    __slots__ = (
        "_bfp8_pack_precise",
        "_dst_full_sync_en",
        "_fp32_dest_acc_en",
        "_math_approx_mode",
        "_unpack_to_dest_mode",
        "math_fidelity",
    )
    bfp8_pack_precise = _checked_field("bfp8_pack_precise", bool)
    dst_full_sync_en = _checked_field("dst_full_sync_en", bool)
    fp32_dest_acc_en = _checked_field("fp32_dest_acc_en", bool)
    math_approx_mode = _checked_field("math_approx_mode", bool)
    unpack_to_dest_mode = _copied_field("unpack_to_dest_mode", list)

    def __init__(
        self,
        math_fidelity: MathFidelity = MathFidelity.HiFi4,
        math_approx_mode: bool = False,
        fp32_dest_acc_en: bool = False,
        dst_full_sync_en: bool = False,
        bfp8_pack_precise: bool = False,
    ) -> None:
        self.math_fidelity, self.math_approx_mode = math_fidelity, math_approx_mode
        self.fp32_dest_acc_en, self.dst_full_sync_en = fp32_dest_acc_en, dst_full_sync_en
        self.bfp8_pack_precise = bfp8_pack_precise
        self._unpack_to_dest_mode: list[UnpackToDestMode] = []

    def __copy__(self) -> ComputeConfigDescriptor:
        made = super().__copy__()
        made.unpack_to_dest_mode = self.unpack_to_dest_mode
        return made


KernelConfig = DataMovementConfigDescriptor | ReaderConfigDescriptor | WriterConfigDescriptor | ComputeConfigDescriptor


def _copy_config(config: KernelConfig) -> KernelConfig:
    if not isinstance(config, KernelConfig):
        raise TypeError(f"a kernel's config must be one of the four config descriptors, not a {type(config).__name__}")
    return config.__copy__()


def _pairs(field: str, kind: type, pairs: Iterable[Any]) -> list[tuple[str, Any]]:
    made = [pair if isinstance(pair, str) else tuple(pair) for pair in pairs]
    for pair in made:
        if isinstance(pair, str) or len(pair) != 2 or not isinstance(pair[0], str) or not isinstance(pair[1], kind):
            raise TypeError(f"{field} must be a list of (str, {kind.__name__}) pairs, and holds {pair!r:.80}")
    return made  # type: ignore[return-value]


_as_defines = functools.partial(_pairs, "defines", str)
_as_named_args = functools.partial(_pairs, "named_compile_time_args", numbers.Integral)


class KernelDescriptor(_Descriptor):
    """`opt_level` is accepted and not used."""

    __slots__ = (
        "_common_runtime_args",
        "_compile_time_args",
        "_compiler_include_paths",
        "_config",
        "_core_ranges",
        "_defines",
        "_kernel_source",
        "_named_compile_time_args",
        "_runtime_args",
        "source_type",
    )
    _kernel_source: str
    _core_ranges: CoreRangeSet
    kernel_source = _checked_field("kernel_source", str)
    core_ranges = _checked_field("core_ranges", CoreRangeSet)
    compile_time_args = _copied_field("compile_time_args", as_words)
    named_compile_time_args = _list_field("named_compile_time_args", _as_named_args)
    defines = _list_field("defines", _as_defines)
    runtime_args = _copied_field("runtime_args", as_runtime_args)
    common_runtime_args = _copied_field("common_runtime_args", as_words)
    config = _copied_field("config", _copy_config)
    compiler_include_paths = _list_field("compiler_include_paths", list)

    def __init__(
        self,
        kernel_source: str | None = None,
        source_type: SourceType = SourceType.FILE_PATH,
        core_ranges: CoreRangeSet | None = None,
        compile_time_args: Iterable[int] = (),
        named_compile_time_args: Iterable[tuple[str, int]] = (),
        defines: Iterable[tuple[str, str]] = (),
        runtime_args: RuntimeArgs | Sequence[Any] = (),
        common_runtime_args: Iterable[int] = (),
        opt_level: object = None,
        config: KernelConfig | None = None,
        compiler_include_paths: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if kernel_source is None or core_ranges is None or config is None:
            self._require(kernel_source=kernel_source, core_ranges=core_ranges, config=config)
        self.kernel_source, self.source_type = kernel_source or "", source_type
        self.core_ranges = core_ranges or _NO_CORES
        self._compile_time_args: Words = as_words(compile_time_args)
        self._named_compile_time_args = _as_named_args(named_compile_time_args)
        self._defines = _as_defines(defines)
        self._runtime_args = as_runtime_args(runtime_args)
        self._common_runtime_args: Words = as_words(common_runtime_args)
        self._config = _copy_config(config or ReaderConfigDescriptor())
        self._compiler_include_paths = list(compiler_include_paths)

    def __copy__(self) -> KernelDescriptor:
        """The lists of pairs and of paths are never changed in place, so they are shared."""
        made = object.__new__(KernelDescriptor)
        made._kernel_source, made.source_type = self._kernel_source, self.source_type
        made._core_ranges, made._compiler_include_paths = self._core_ranges, self._compiler_include_paths
        made._defines, made._named_compile_time_args = self._defines, self._named_compile_time_args
        made._compile_time_args = Words("I", self._compile_time_args)
        made._common_runtime_args = Words("I", self._common_runtime_args)
        made._runtime_args, made._config = as_runtime_args(self._runtime_args), self._config.__copy__()
        return made

    def clear_runtime_args(self) -> None:
        self._runtime_args.clear()

    def extend_runtime_args_uniform(self, values: Iterable[int]) -> None:
        more = as_words(values)
        for _, words in self._runtime_args:
            words.extend(more)

    SourceType = SourceType


class CBFormatDescriptor(_Descriptor):
    __slots__ = ("_buffer_index", "_page_size", "data_format", "tile")
    _buffer_index: int
    _page_size: int
    buffer_index = _integer_field("buffer_index")
    page_size = _integer_field("page_size")

    def __init__(
        self,
        buffer_index: int | None = None,
        data_format: DataType | None = None,
        page_size: int | None = None,
        tile: TileDescriptor | None = None,
    ) -> None:
        if buffer_index is None or data_format is None or page_size is None:
            self._require(buffer_index=buffer_index, data_format=data_format, page_size=page_size)
        if type(buffer_index) is type(page_size) is int:
            self._buffer_index, self._page_size = buffer_index, page_size
        else:
            self.buffer_index, self.page_size = buffer_index or 0, page_size or 0
        self.tile = tile
        self.data_format = DataType.FLOAT32 if data_format is None else data_format

    def __copy__(self) -> CBFormatDescriptor:
        made = object.__new__(CBFormatDescriptor)
        made._buffer_index, made._page_size = self._buffer_index, self._page_size
        made.data_format, made.tile = self.data_format, self.tile
        return made


class CBDescriptor(_Descriptor):
    """One that a tensor backs holds the tensor's address, and does not keep it allocated."""

    __slots__ = ("_core_ranges", "_format_descriptors", "_total_size", "address_offset", "tensor_address")
    _total_size: int
    _core_ranges: CoreRangeSet
    total_size = _integer_field("total_size")
    core_ranges = _checked_field("core_ranges", CoreRangeSet)
    format_descriptors = _list_field("format_descriptors", _copies)

    def __init__(
        self,
        total_size: int | None = None,
        core_ranges: CoreRangeSet | None = None,
        format_descriptors: Iterable[CBFormatDescriptor] | None = None,
    ) -> None:
        if total_size is None or core_ranges is None or format_descriptors is None:
            self._require(total_size=total_size, core_ranges=core_ranges, format_descriptors=format_descriptors)
        if type(total_size) is int and type(core_ranges) is CoreRangeSet:
            self._total_size, self._core_ranges = total_size, core_ranges
        else:
            self.total_size, self.core_ranges = total_size or 0, core_ranges or _NO_CORES
        self._format_descriptors = _copies(format_descriptors or ())
        self.tensor_address = self.address_offset = 0

    def __copy__(self) -> CBDescriptor:
        made = object.__new__(CBDescriptor)
        made._total_size, made._core_ranges = self._total_size, self._core_ranges
        made.tensor_address, made.address_offset = self.tensor_address, self.address_offset
        made._format_descriptors = _copies(self._format_descriptors)
        return made

    def has_buffer(self) -> bool:
        return self.tensor_address != 0

    def buffer_address(self) -> int | None:
        return self.tensor_address or None

    def set_buffer_from_cb(self, other: CBDescriptor) -> None:
        self.tensor_address = other.tensor_address


def cb_descriptor_from_sharded_tensor(
    cb_index: int, tensor: Tensor, address_offset: int = 0, total_size: int = 0, core_ranges: CoreRangeSet | None = None
) -> CBDescriptor:
    memory = tensor.memory_config()
    if not memory.is_sharded() or memory.shard_spec is None or memory.buffer_type is not BufferType.L1:
        raise UsageError(f"only a tensor that is sharded in L1 can back CB {cb_index}")
    tile = TileDescriptor() if tensor.layout is Layout.TILE else None
    page = CBFormatDescriptor(cb_index, tensor.dtype, tensor.buffer_aligned_page_size(), tile)
    made = CBDescriptor(total_size or tensor.paging("bank_bytes"), core_ranges or memory.shard_spec.grid, [page])
    made.tensor_address, made.address_offset = tensor.buffer_address(), address_offset
    return made


def get_cb_address(descriptor: CBDescriptor) -> int:
    """Of a CB that a tensor backs. Others get their address at the launch, and give their offset, 0."""
    return descriptor.tensor_address + descriptor.address_offset


class SemaphoreDescriptor(_Descriptor):
    __slots__ = ("_core_ranges", "_id", "_initial_value", "core_type")
    _core_ranges: CoreRangeSet
    _initial_value: int
    core_ranges = _checked_field("core_ranges", CoreRangeSet)
    initial_value = _integer_field("initial_value")

    def __init__(
        self,
        id: int | None = None,
        core_type: CoreType = CoreType.WORKER,
        core_ranges: CoreRangeSet | None = None,
        initial_value: int | None = None,
    ) -> None:
        if id is None or core_ranges is None or initial_value is None:
            self._require(id=id, core_ranges=core_ranges, initial_value=initial_value)
        self._id, self.core_type, self.core_ranges = id or 0, core_type, core_ranges or _NO_CORES
        self.initial_value = initial_value or 0

    def __copy__(self) -> SemaphoreDescriptor:
        made = object.__new__(SemaphoreDescriptor)
        made._id, made._initial_value = self._id, self._initial_value
        made.core_type, made._core_ranges = self.core_type, self._core_ranges
        return made

    @property
    def id(self) -> int:
        return self._id


class ProgramDescriptor(_Descriptor):
    __slots__ = ("_cbs", "_kernels", "_semaphores", "custom_program_hash")
    kernels = _list_field("kernels", _copies)
    semaphores = _list_field("semaphores", _copies)
    cbs = _list_field("cbs", _copies)

    def __init__(
        self,
        kernels: Iterable[KernelDescriptor] = (),
        semaphores: Iterable[SemaphoreDescriptor] = (),
        cbs: Iterable[CBDescriptor] = (),
    ) -> None:
        self._kernels, self._semaphores, self._cbs = _copies(kernels), _copies(semaphores), _copies(cbs)
        self.custom_program_hash: int | None = None

    def __copy__(self) -> ProgramDescriptor:
        made = ProgramDescriptor(self._kernels, self._semaphores, self._cbs)
        made.custom_program_hash = self.custom_program_hash
        return made


def merge_program_descriptors(descriptors: Sequence[ProgramDescriptor]) -> ProgramDescriptor:
    """One program from several whose kernels are on different cores."""
    taken = _NO_CORES
    for program in descriptors:
        cores = _NO_CORES
        for kernel in program.kernels:
            cores = cores.merge(kernel.core_ranges)
        if taken.merge(cores).num_cores() != taken.num_cores() + cores.num_cores():
            raise UsageError(f"programs to be merged overlap: one is on {cores}, and those before it on {taken}")
        taken = taken.merge(cores)
    return ProgramDescriptor(
        kernels=(kernel for program in descriptors for kernel in program.kernels),
        semaphores=(semaphore for program in descriptors for semaphore in program.semaphores),
        cbs=(cb for program in descriptors for cb in program.cbs),
    )

"""ttnn's enums, with its values."""

from __future__ import annotations

import enum


class _Enum(enum.Enum):
    # Members are compared by identity, and Enum's own hash runs in Python.
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return str(self)

    def __int__(self) -> int:
        return int(self.value)


class DataType(_Enum):
    BFLOAT16 = 0
    FLOAT32 = 1
    UINT32 = 2
    BFLOAT8_B = 3
    BFLOAT4_B = 4
    UINT8 = 5
    UINT16 = 6
    INT32 = 7


class Layout(_Enum):
    ROW_MAJOR = 0
    TILE = 1


class BufferType(_Enum):
    DRAM = 0
    L1 = 1
    L1_SMALL = 3
    TRACE = 4


class TensorMemoryLayout(_Enum):
    INTERLEAVED = 0
    HEIGHT_SHARDED = 2
    WIDTH_SHARDED = 3
    BLOCK_SHARDED = 4


class ShardOrientation(_Enum):
    ROW_MAJOR = 0
    COL_MAJOR = 1


class ShardStrategy(_Enum):
    HEIGHT = 1
    WIDTH = 2
    BLOCK = 3


class StorageType(_Enum):
    HOST = 0
    DEVICE = 1


class MathFidelity(_Enum):
    LoFi = 0
    HiFi2 = 2
    HiFi3 = 3
    HiFi4 = 4
    Invalid = 255


class NOC(_Enum):
    RISCV_0_default = 0
    RISCV_1_default = 1
    NOC_0 = 0
    NOC_1 = 1


class NOC_MODE(_Enum):
    DM_DEDICATED_NOC = 0
    DM_DYNAMIC_NOC = 1


class DataMovementProcessor(_Enum):
    RISCV_0 = 0
    RISCV_1 = 1


class UnpackToDestMode(_Enum):
    UnpackToDestFp32 = 0
    Default = 1


class SourceType(_Enum):
    FILE_PATH = 0
    SOURCE_CODE = 1


class CoreType(_Enum):
    ETH = 11
    WORKER = 12


class Arch(_Enum):
    WORMHOLE_B0 = 2
    BLACKHOLE = 3


class DispatchCoreType(_Enum):
    WORKER = 0
    ETH = 1


class DispatchCoreAxis(_Enum):
    ROW = 0
    COL = 1

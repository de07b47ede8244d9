"""The shapes and mappers of a mesh, which here always has one device."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence


class _Indices(tuple[int, ...]):
    __slots__ = ()

    def __new__(cls, *values: int | Sequence[int]) -> _Indices:
        flat = (value if isinstance(value, Sequence) else [value] for value in values)
        return tuple.__new__(cls, itertools.chain.from_iterable(flat))

    def dims(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"


class MeshShape(_Indices):
    __slots__ = ()

    def mesh_size(self) -> int:
        return math.prod(self)


class MeshCoordinate(_Indices):
    __slots__ = ()


class MeshCoordinateRange:
    def __init__(self, start: MeshCoordinate | MeshShape, end: MeshCoordinate | None = None) -> None:
        if end is None:
            self._axes = [range(size) for size in start]
        else:
            self._axes = [range(first, last + 1) for first, last in zip(start, end, strict=True)]

    def __iter__(self) -> Iterator[MeshCoordinate]:
        return map(MeshCoordinate, itertools.product(*self._axes))


class ReplicateTensorToMesh:
    """With one device, replicating, sharding and concatenating all leave a tensor as it is."""

    def __init__(self, mesh_device: object) -> None:
        self.mesh_device = mesh_device


class ShardTensorToMesh(ReplicateTensorToMesh):
    def __init__(self, mesh_device: object, dim: int) -> None:
        super().__init__(mesh_device)
        self.dim = dim


class ConcatMeshToTensor(ShardTensorToMesh):
    pass

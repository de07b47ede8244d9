"""Refusing by name what ttnn may have and the stand-in lacks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NoReturn

from tilewright.errors import NotModelledError

# Options of stock ops that choose how the card computes a result, and not what the result is.
_TUNING = {
    "compute_kernel_config",
    "config",
    "core_grid",
    "fast_and_approximate_mode",
    "keep_l1_aligned",
    "numeric_stable",
    "program_config",
    "queue_id",
    "sub_core_grids",
    "use_legacy",
    "use_multicore",
}


class NotModelledAttributeError(NotModelledError, AttributeError):
    """Also an AttributeError, so that `hasattr` works in scripts that serve several releases."""


def refuse_name(owner: str, name: str) -> NoReturn:
    raise NotModelledAttributeError(f"{owner}.{name} is not modelled by Tilewright")


def module_getattr(module: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for the stand-in's module of that `__name__`."""
    return lambda name: refuse_name(module.removeprefix("tilewright."), name)


def refuse_options(function: str, options: Mapping[str, object]) -> None:
    """For keyword arguments that have no counterpart here. Those that ask for nothing pass."""
    asked = [name for name, value in options.items() if value and name not in _TUNING]
    if asked:
        raise NotModelledError(f"{asked[0]}= of ttnn.{function} is not modelled by Tilewright")


class RefusesUnknownNames:
    __slots__ = ()

    def __getattr__(self, name: str) -> NoReturn:
        refuse_name(f"ttnn.{type(self).__name__}", name)


class RefusesCopies:
    """ttnn's own types cannot be copied. Unlike them these can be pickled, for the processes of `tune`."""

    __slots__ = ()

    def __copy__(self, memo: object = None) -> NoReturn:
        raise TypeError(f"a ttnn.{type(self).__name__} cannot be copied")

    __deepcopy__ = __copy__

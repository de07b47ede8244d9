"""List the names that the stand-in has, for kernels and for scripts, with the status of each."""

from __future__ import annotations

import argparse

from tilewright.errors import UsageError

_STATUSES = ("bit-exact", "bounded", "modelled", "dropped", "move", "reference", "no-effect", "refused")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="part", help="only the names that contain one of these")
    parser.add_argument("--status", choices=_STATUSES, help="only the names that have it")


def run(args: argparse.Namespace) -> int:
    from tilewright.ops import KERNELS
    from tilewright.ttnn._status import host_names

    rows = [line.split("\t") for line in (KERNELS.parent / "device/names.tsv").read_text().splitlines()]
    rows += [[f"ttnn.{name}", status] for name, status in host_names().items()]
    rows = [row for row in rows if any(part in row[0] for part in args.parts or [""]) and args.status in (None, row[1])]
    if not rows:
        raise UsageError("no name matches; the stand-in refuses what it does not list")
    print("\n".join(f"{status:10} {name:40} {''.join(more)}".rstrip() for name, status, *more in rows))
    return 0

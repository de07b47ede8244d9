"""Deletes each barrier, flush, wait and reserve of the library's kernels in turn, and asks the checker about it.

python -m tilewright [--ttnn real] tests/python/check/mutants.py [part of a file's name ...]
"""

import re
import shutil
import sys
import tempfile
from contextlib import contextmanager, redirect_stderr, suppress
from functools import cache
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import ttnn
from workloads import workloads

import tilewright
from tilewright.ops import KERNELS

# The program is still correct without a wait whose line has this comment.
EQUIVALENT = "// only for speed"
CALL = re.compile(
    r"\b(noc_async_\w*(barrier|flushed)\w*|noc_semaphore_wait\w*|cb_wait_front|cb_reserve_back|tile_regs_wait)\(.*?\);"
)
KERNEL_FIELDS = (
    "source_type",
    "core_ranges",
    "compile_time_args",
    "defines",
    "runtime_args",
    "common_runtime_args",
    "config",
)


class Mutant(NamedTuple):
    file: Path  # within the folder of kernels
    start: int
    end: int

    @property
    def call(self):
        return (KERNELS / self.file).read_text()[self.start : self.end]

    def __str__(self):
        return f"{self.file}:{(KERNELS / self.file).read_text().count(chr(10), 0, self.start) + 1} {self.call}"

    def source(self):
        text = (KERNELS / self.file).read_text()
        return f"{text[: self.start]};{text[self.end :]}"


def all_mutants():
    mutants = []
    for path in sorted([*KERNELS.rglob("*.cpp"), *KERNELS.rglob("*.h")]):
        code = re.sub(rf".*{EQUIVALENT}|//.*", lambda left_out: " " * len(left_out[0]), path.read_text())
        mutants += [Mutant(path.relative_to(KERNELS), *call.span()) for call in CALL.finditer(code)]
    return mutants


@cache
def files_of(file):
    """A kernel's file and the library's headers that it includes."""
    names = re.findall(r'#include "(.*)"', (KERNELS / file).read_text())
    return frozenset([file]).union(*(files_of(Path(name)) for name in names if (KERNELS / name).is_file()))


@contextmanager
def applied(mutant):
    """Every launch takes the kernels that hold the mutant from a changed copy of the library."""
    launch = ttnn.generic_op

    def mutated(kernel):
        source = kernel.kernel_source
        if kernel.source_type == ttnn.KernelDescriptor.SourceType.FILE_PATH:
            file = Path(source).relative_to(KERNELS)
            if mutant.file not in files_of(file):
                return kernel
            source = str(Path(copy) / file)
        same = {field: getattr(kernel, field) for field in KERNEL_FIELDS}
        return ttnn.KernelDescriptor(source, compiler_include_paths=[copy], **same)

    def launch_mutated(tensors, program):
        kernels = [mutated(kernel) for kernel in program.kernels]
        return launch(tensors, ttnn.ProgramDescriptor(kernels=kernels, semaphores=program.semaphores, cbs=program.cbs))

    with tempfile.TemporaryDirectory() as copy, patch.object(ttnn, "generic_op", launch_mutated):
        shutil.copytree(KERNELS, copy, dirs_exist_ok=True)
        (Path(copy) / mutant.file).write_text(mutant.source())
        yield


def workloads_for(device, mutant):
    """Those of the mutant's own op first, then those of the others that include its file."""
    for op, launches in sorted(workloads(device).items(), key=lambda item: item[0] != mutant.file.parts[0]):
        if any(mutant.file in files_of(file.relative_to(KERNELS)) for file in (KERNELS / op).iterdir()):
            yield from launches


def first_finding(device, mutant):
    """On a device with strict checks. None if the mutant survives."""
    for launch in workloads_for(device, mutant):
        with applied(mutant), redirect_stderr(StringIO()), suppress(tilewright.KernelError):
            launch()
        if findings := tilewright.last_run(device).findings:
            launch()
            assert not tilewright.last_run(device).findings, "the unchanged library has a finding too"
            return findings[0]
    return None


def main(parts):
    mutants = [mutant for mutant in all_mutants() if not parts or any(part in str(mutant) for part in parts)]
    caught = 0
    device = ttnn.open_device(device_id=0)
    device.configure(checks="strict")
    for mutant in mutants:
        finding = first_finding(device, mutant)
        caught += finding is not None
        print(f"{f'{finding.severity}[{finding.rule}]' if finding else 'SURVIVED':28}{mutant}", flush=True)
    ttnn.close_device(device)
    print(f"{caught} of {len(mutants)} mutants give a finding")
    return 0 if caught == len(mutants) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Launches small programs that are written inside the tests.

A kernel is the body of `kernel_main`, with the short forms of rig.h. `bug` is a runtime argument, so that the faulty
and the mended form of a program share one build. A comment `// here` marks each line that the finding must name.
`one_of` puts several programs in one build, and `case` chooses among them.
"""

import textwrap
from pathlib import Path

import numpy as np
import ttnn
from support import accessor_args, cb, compute_config, launch, rect, semaphores

import tilewright

SEEDS = (0, 1, 2, 3)
CBS = {0: 2, 1: 2, 2: 2, 16: 2}


def findings_of(device, run):
    try:
        run()
    except tilewright.CompileError:  # it has no findings, and would pass for silence
        raise
    except tilewright.KernelError as error:
        return error.findings
    return tilewright.last_run(device).findings


def mover(processor, noc, dynamic=False):
    """A data-movement configuration: processor 0 is the writer's and 1 the reader's."""
    return ttnn.DataMovementConfigDescriptor(
        processor=getattr(ttnn.DataMovementProcessor, f"RISCV_{processor}"),
        noc=getattr(ttnn.NOC, f"NOC_{noc}"),
        noc_mode=ttnn.NOC_MODE.DM_DYNAMIC_NOC if dynamic else ttnn.NOC_MODE.DM_DEDICATED_NOC,
    )


def one_of(bodies):
    """Runs the body whose index is the launch's `case`."""
    marked = (body.replace("// here", f"// here in {case}") for case, body in enumerate(bodies))
    branches = "".join(f"case {case}: {{\n{body}\n}} break;\n" for case, body in enumerate(marked))
    return f"switch (test_case) {{\n{branches}}}\n"


class Rig:
    def __init__(self, device):
        self.device = device
        self.folder = None  # for the kernels' files; without one they are given as text

    def source(self, role, body, headers=""):
        text = f'#include "rig.h"{headers}\nvoid kernel_main() {{\n{textwrap.dedent(body)}\n}}\n'
        if not self.folder:
            return text, ttnn.KernelDescriptor.SourceType.SOURCE_CODE
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{role}.cpp").write_text(text)
        return str(self.folder / f"{role}.cpp"), ttnn.KernelDescriptor.SourceType.FILE_PATH

    def tensor(self, values, dtype=ttnn.bfloat16, memory=ttnn.DRAM_MEMORY_CONFIG, layout=ttnn.TILE_LAYOUT):
        values = np.asarray(values, dtype=np.float32)
        return ttnn.from_numpy(values, dtype=dtype, layout=layout, device=self.device, memory_config=memory)

    def run(
        self,
        bug=False,
        *,
        case=0,
        cores=1,
        cbs=CBS,
        input=None,
        output=None,
        configs=None,
        owners=None,
        headers="",
        **bodies,
    ):
        """Returns the findings. `bodies` are those of `reader`, `writer` and `compute`, which run on a row of `cores`.
        `headers` are more includes for `compute`.

        `cbs` is a list of descriptors, or maps numbers to pages of bf16 tiles. They and three semaphores are on the
        first `owners` cores, by default on those that run the kernels. The tensors are by default four tiles of ones.
        """
        input, output = (self.tensor(np.ones((32, 128))) if tensor is None else tensor for tensor in (input, output))
        usual = {"reader": mover(1, 0), "writer": mover(0, 1), "compute": compute_config()}
        numbers = ttnn.RuntimeArgs()
        for core in range(cores):
            numbers[core][0] = [core]
        kernels = [
            ttnn.KernelDescriptor(
                *self.source(role, body, headers if role == "compute" else ""),
                core_ranges=rect(0, 0, cores - 1, 0),
                compile_time_args=[] if role == "compute" else accessor_args(input, output),
                runtime_args=numbers,
                common_runtime_args=[int(bug), input.buffer_address(), output.buffer_address(), case],
                config=(usual | (configs or {}))[role],
                compiler_include_paths=[str(Path(__file__).parent)],
            )
            for role, body in bodies.items()
        ]
        grid = rect(0, 0, (owners or cores) - 1, 0)
        if isinstance(cbs, dict):
            cbs = [cb(number, ttnn.bfloat16, pages, grid) for number, pages in cbs.items()]
        return findings_of(self.device, lambda: launch([input, output], kernels, cbs, semaphores(3, grid)))

    def under_each_seed(self, bug, **program):
        for seed in SEEDS:
            self.device.configure(seed=seed)
            yield self.run(bug, **program)

    def is_silent(self, **program):
        for findings in self.under_each_seed(False, **program):
            assert [str(finding) for finding in findings] == []

    def always_finds(self, rule, severity="error", *, says="", also=(), **program):
        """The faulty form gives one finding of the rule at the marked lines, and others only of the rules `also`."""
        bodies = (program.get(role, "") for role in ("reader", "writer", "compute"))
        marks = "// here", f"// here in {program.get('case')}"
        marked = {line.strip() for body in bodies for line in body.splitlines() if line.endswith(marks)}
        for findings in self.under_each_seed(True, **program):
            report = "\n".join(map(str, findings))
            found = [finding for finding in findings if finding.rule not in also]
            assert [(finding.rule, finding.severity) for finding in found] == [(rule, severity)], report
            assert marked and marked <= {site.text for site in found[0].sites}, report
            assert says in found[0].report, report
        return found[0]

    def finds(self, rule, severity="error", *, says="", also=(), **program):
        """And the mended form gives nothing."""
        self.is_silent(**program)
        return self.always_finds(rule, severity, says=says, also=also, **program)

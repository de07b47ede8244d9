"""Launches kernels given as text on core (0, 0)."""

import ttnn
from parity.snippet import run

import tilewright

COMMON = '#include "api/compute/common.h"\n'


def run_compute(device, body, top=COMMON):
    """Launches a compute kernel beside an idle reader."""
    return run(device, "", args=[1], compute=f"{top}\nvoid kernel_main() {{ {body} }}")


def run_writer(device, body, before="", args=()):
    return run(device, body, before, args, config=ttnn.WriterConfigDescriptor())


def findings(device):
    return tilewright.last_run(device).findings

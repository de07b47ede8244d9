"""Run by the build: writes the module that holds cffi's form of the preprocessed public headers."""

import sys
from pathlib import Path

import cffi

builder = cffi.FFI()
builder.cdef(Path(sys.argv[1]).read_text())
builder.set_source("tilewright._declarations", None)
builder.emit_python_code(sys.argv[2])
Path(sys.argv[2]).touch()  # cffi leaves an unchanged file as it is

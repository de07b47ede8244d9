"""`ttnn._ttnn`: the private modules from which scripts take names that older releases do not export."""

from tilewright.ttnn._missing import module_getattr
from tilewright.ttnn._ttnn import program_descriptor, types

__getattr__ = module_getattr(__name__)

from tilewright.ttnn._enums import SourceType, UnpackToDestMode
from tilewright.ttnn._missing import module_getattr
from tilewright.ttnn._programs.arguments import RuntimeArgs, as_words
from tilewright.ttnn._programs.descriptors import (
    CBDescriptor,
    CBFormatDescriptor,
    ComputeConfigDescriptor,
    DataMovementConfigDescriptor,
    KernelDescriptor,
    ProgramDescriptor,
    ReaderConfigDescriptor,
    SemaphoreDescriptor,
    WriterConfigDescriptor,
)

VectorUInt32 = as_words
VectorUnpackToDestMode = list

__getattr__ = module_getattr(__name__)

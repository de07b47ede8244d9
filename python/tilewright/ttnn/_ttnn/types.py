from tilewright.ttnn._enums import NOC, NOC_MODE, CoreType, DataMovementProcessor
from tilewright.ttnn._missing import module_getattr

__getattr__ = module_getattr(__name__)

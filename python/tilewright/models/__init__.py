"""Vision transformers that run as library kernels on the modelled chip; see docs/models.md."""

from tilewright.models._checkpoint import Checkpoint
from tilewright.models._images import read_image
from tilewright.models._transformer import WEIGHT_FORMATS, Launch, Prediction, VisionTransformer, load

__all__ = ["WEIGHT_FORMATS", "Checkpoint", "Launch", "Prediction", "VisionTransformer", "load", "read_image"]

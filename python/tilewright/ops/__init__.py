"""The kernel library, on tensors of the stand-in or of the real `ttnn`. Each op is one launch; see docs/ops.md."""

__all__: list[str] = []

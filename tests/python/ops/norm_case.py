"""One call of layer_norm or rms_norm on random data, checked against float64."""

from dataclasses import dataclass

import numpy as np
import ttnn
from tester import DRAM

from tilewright import ops

EVERYTHING = ("gamma", "beta", "residual", "gate")


def normalised(h, gamma=1.0, beta=0.0, eps=1e-5, rms=False):
    centred = h if rms else h - h.mean(-1, keepdims=True)
    return centred / np.sqrt((centred**2).mean(-1, keepdims=True) + eps) * gamma + beta


def kcat_shape(shape):
    return (*shape[:-1], 32 * (3 * -(-shape[-1] // 32) + 1))


def join_kcat(tester, operand, width):
    """Checks the layout and the grid of a kcat operand, and returns the values that it stands for."""
    tester.check_findings()
    tester.check_padding(operand)
    padded = -(-width // 32) * 32
    high, again, low, last = np.split(tester.download(operand), [padded, 2 * padded, 3 * padded], axis=-1)
    assert np.array_equal(high, again)
    assert np.array_equal(last, np.broadcast_to(np.arange(32) < 2, last.shape))
    assert not high[..., width:].any() and not low[..., width:].any()
    tiles, whole = (part.reshape(-1, 32) for part in (high, high + low))
    largest = np.abs(whole).max(-1, keepdims=True)
    step = 2.0 ** (np.frexp(largest * 64 / 63.25)[1] - 6)
    assert np.array_equal(tiles / step, np.round(tiles / step)) and np.abs(tiles / step).max() <= 63
    assert (np.abs(whole - tiles) <= step / 2).all()
    return (high + low)[..., :width]


@dataclass
class Case:
    """x is N(mean, 1). `parts` names the optional inputs that are given."""

    shape: tuple
    parts: tuple = EVERYTHING
    dtype: object = ttnn.float32
    vector_dtype: object = None
    memory: object = DRAM
    residual_memory: object = None
    out_memory: object = None
    mean: float = 0.0
    rms: bool = False

    def limit(self):
        if self.dtype == ttnn.bfloat16:
            return 0.03
        return 5e-5 if self.mean else 3e-6

    def draw(self, tester):
        vector_dtype, width = self.vector_dtype or self.dtype, self.shape[-1]
        values = {
            "gamma": tester.normal((width,), vector_dtype, 1, 0.1),
            "beta": tester.normal((1, width), vector_dtype, 0, 0.3),
            "residual": tester.normal(self.shape, self.dtype),
            "gate": tester.normal((width,), vector_dtype, 0, 0.5),
        }
        return {"x": tester.normal(self.shape, self.dtype, self.mean)} | {name: values[name] for name in self.parts}

    def upload(self, tester, values, transposed=False):
        tensors = {}
        for name, array in values.items():
            if name == "x":
                tensors[name] = tester.upload(array, self.dtype, self.memory)
            elif name == "residual":
                stored = array.swapaxes(-1, -2) if transposed else array
                tensors[name] = tester.upload(stored, self.dtype, self.residual_memory or self.memory)
            else:
                tensors[name] = tester.upload(array, self.vector_dtype or self.dtype)
        return tensors

    def check(self, tester, values=None, limit=None, **options):
        """Returns the largest error of y."""
        values = values or self.draw(tester)
        tensors = self.upload(tester, values, options.get("residual_transposed"))
        memory = self.out_memory or self.memory
        y = tester.blank(kcat_shape(self.shape) if options.get("kcat") else self.shape, self.dtype, memory)
        h = tester.blank(self.shape, self.dtype, memory) if options.get("return_sum") else None
        (ops.rms_norm if self.rms else ops.layer_norm)(**tensors, **options, out=y if h is None else (y, h))

        exact_h = values["x"] + values.get("gate", 1) * values.get("residual", 0)
        affine = {
            name: values[name].squeeze(0) if values[name].ndim == 2 else values[name]
            for name in ("gamma", "beta")
            if name in values
        }
        exact = normalised(exact_h, **affine, eps=options.get("eps", 1e-5), rms=self.rms)
        limit = self.limit() if limit is None else limit
        if h is not None:
            half_ulp = 2**-8 if self.dtype == ttnn.bfloat16 else 2**-24
            product = np.abs(exact_h - values["x"])
            tester.check(h, exact_h, half_ulp * np.abs(exact_h) + 2**-24 * product)
        if not options.get("kcat"):
            return tester.check(y, exact, limit)
        error = np.abs(join_kcat(tester, y, self.shape[-1]) - exact).max()
        assert error <= limit
        return error

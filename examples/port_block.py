"""A post-norm transformer block in stock ttnn ops, and with --fused a library op in place of three of them.

tilewright --ttnn real examples/port_block.py [--fused]
"""

import sys

import torch
import ttnn

from tilewright import ops

TOKENS, WIDTH, HEADS, HIDDEN = 256, 512, 8, 2048
EPSILON = 1e-5
HIFI2 = ttnn.MathFidelity.HiFi2


def project_stock(x, weight, residual):
    return ttnn.layer_norm(ttnn.add(ttnn.linear(x, weight), residual), epsilon=EPSILON)


def project_fused(x, weight, residual):
    return ops.linear_layer_norm(x, weight, None, residual, eps=EPSILON, fidelity=HIFI2)[0]


def block(x, to_qkv, to_out, to_hidden, from_hidden, project):
    heads = ttnn.experimental.nlp_create_qkv_heads(ttnn.linear(x, to_qkv), num_heads=HEADS, transpose_k_heads=False)
    attended = ttnn.transformer.scaled_dot_product_attention(*heads, is_causal=False)
    x = project(ttnn.experimental.nlp_concat_heads(attended), to_out, x)
    return project(ttnn.gelu(ttnn.linear(x, to_hidden)), from_hidden, x)


def exact_block(x, to_qkv, to_out, to_hidden, from_hidden):
    heads = (x @ to_qkv).view(TOKENS, 3, HEADS, -1).permute(1, 2, 0, 3)
    attended = torch.nn.functional.scaled_dot_product_attention(*heads).transpose(0, 1).reshape(x.shape)
    x = torch.layer_norm(attended @ to_out + x, [WIDTH], eps=EPSILON)
    return torch.layer_norm(torch.nn.functional.gelu(x @ to_hidden) @ from_hidden + x, [WIDTH], eps=EPSILON)


torch.manual_seed(0)
shapes = [(WIDTH, 3 * WIDTH), (WIDTH, WIDTH), (WIDTH, HIDDEN), (HIDDEN, WIDTH)]
values = [torch.randn(1, 1, TOKENS, WIDTH), *(torch.randn(shape) / shape[0] ** 0.5 for shape in shapes)]
with ttnn.manage_device(0) as device:
    tensors = [ttnn.from_torch(value.bfloat16(), layout=ttnn.TILE_LAYOUT).to(device) for value in values]
    y = ttnn.to_torch(block(*tensors, project_fused if "--fused" in sys.argv else project_stock))
exact = exact_block(*(value.bfloat16().double() for value in values))
print(f"error against float64: {(y - exact).norm() / exact.norm():.2%}")

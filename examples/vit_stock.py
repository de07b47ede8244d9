"""ViT-B/16 in stock ttnn ops. It needs the real ttnn, and `transformers` for the weights and the comparison.

    tilewright --ttnn real examples/vit_stock.py [IMAGE ...]

Nothing here is Tilewright's, so the same file runs on a card.
"""

import resource
import sys
import time

import matplotlib.cbook
import torch
import transformers
import ttnn
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors import safe_open
from transformers import ViTConfig, ViTImageProcessorPil

NAME = "google/vit-base-patch16-224"
ARITHMETIC = ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.HiFi2, packer_l1_acc=True)


class Vit:
    def __init__(self, device, config, checkpoint):
        self.device, self.config, self.read = device, config, checkpoint.get_tensor
        patch = "vit.embeddings.patch_embeddings.projection"
        self.projection = self.upload(self.read(f"{patch}.weight").flatten(1).T)
        # The class token's patch is zeros, so one sum gives every token its bias and its position.
        biases = self.read(f"{patch}.bias").expand((config.image_size // config.patch_size) ** 2, -1)
        tokens = torch.cat([self.read("vit.embeddings.cls_token")[0], biases])
        self.positions = self.upload((tokens + self.read("vit.embeddings.position_embeddings"))[None])
        self.layers = [self.load_layer(f"vit.encoder.layer.{index}") for index in range(config.num_hidden_layers)]
        self.last_norm, self.classifier = self.load("vit.layernorm"), self.load("classifier")

    def upload(self, values):
        on_host = ttnn.from_torch(values.contiguous(), dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT)
        return ttnn.to_device(on_host, self.device)

    def load(self, *names):
        """The weight and the bias of a norm, or of linear layers side by side."""
        weight, bias = (torch.cat([self.read(f"{name}.{part}") for name in names]) for part in ("weight", "bias"))
        return self.upload(weight.T if weight.ndim == 2 else weight[None]), self.upload(bias[None])

    def load_layer(self, name):
        qkv = self.load(*(f"{name}.attention.attention.{part}" for part in ("query", "key", "value")))
        parts = "layernorm_before", "attention.output.dense", "layernorm_after", "intermediate.dense", "output.dense"
        return qkv, *(self.load(f"{name}.{part}") for part in parts)

    def norm(self, x, parameters):
        return ttnn.layer_norm(x, epsilon=self.config.layer_norm_eps, weight=parameters[0], bias=parameters[1])

    def linear(self, x, parameters):
        weight, bias = parameters
        return ttnn.linear(x, weight, bias=bias, compute_kernel_config=ARITHMETIC, core_grid=self.device.core_grid)

    def attend(self, qkv):
        count = self.config.num_attention_heads
        heads = ttnn.experimental.nlp_create_qkv_heads(qkv, num_heads=count, transpose_k_heads=False)
        mixed = ttnn.transformer.scaled_dot_product_attention(*heads, is_causal=False)
        return ttnn.experimental.nlp_concat_heads(mixed)

    def __call__(self, pixels):
        size = self.config.patch_size
        patches = torch.nn.functional.unfold(pixels, size, stride=size).mT
        x = self.linear(self.upload(torch.nn.functional.pad(patches, (0, 0, 1, 0))[None]), (self.projection, None))
        x = ttnn.add(x, self.positions)
        for qkv, first_norm, mix, second_norm, widen, narrow in self.layers:
            x = ttnn.add(x, self.linear(self.attend(self.linear(self.norm(x, first_norm), qkv)), mix))
            x = ttnn.add(x, self.linear(ttnn.gelu(self.linear(self.norm(x, second_norm), widen)), narrow))
        logits = self.linear(self.norm(x, self.last_norm), self.classifier)
        return ttnn.to_torch(logits)[0, 0, 0].float()


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def classify(config, images):
    """Each image's logits. The first image runs twice, since its first run compiles the kernels."""
    after_imports = peak_gigabytes()
    device = ttnn.open_device(device_id=0)
    with safe_open(hf_hub_download(NAME, "model.safetensors"), "pt") as checkpoint:
        model = Vit(device, config, checkpoint)
    model(images[:1])
    start = time.perf_counter()
    logits = [model(image[None]) for image in images]
    seconds = (time.perf_counter() - start) / len(images)
    ttnn.close_device(device)
    print(f"{seconds:.1f} s an image, and {peak_gigabytes() - after_imports:.2f} GB beyond the imports")
    return logits


def main():
    paths = sys.argv[1:] or [matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)]
    photographs = [Image.open(path).convert("RGB") for path in paths]
    images = ViTImageProcessorPil.from_pretrained(NAME)(photographs, return_tensors="pt").pixel_values
    config = ViTConfig.from_pretrained(NAME)
    ours = classify(config, images)
    with torch.no_grad():
        theirs = transformers.ViTForImageClassification.from_pretrained(NAME)(images).logits
    for path, got, wanted in zip(paths, ours, theirs, strict=True):
        labels = [config.id2label[int(logits.argmax())] for logits in (got, wanted)]
        correlation = torch.corrcoef(torch.stack([got, wanted]))[0, 1]
        print(f"{path}: {labels[0]!r}; transformers says {labels[1]!r}; the logits correlate by {correlation:.4f}")
    return not torch.equal(torch.stack(ours).argmax(1), theirs.argmax(1))


if __name__ == "__main__":
    sys.exit(main())

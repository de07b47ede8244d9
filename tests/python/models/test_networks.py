"""The networks of examples/networks/ at their full widths, one block deep."""

import re
import runpy
import sys
from pathlib import Path

import pytest
import skimage.data
import torch
import transformers
from PIL import Image

NETWORKS = Path(__file__).resolve().parents[3] / "examples" / "networks"


@pytest.fixture
def run(monkeypatch, capsys):
    """In strict mode. Gives the correlations that the script printed, and all of its output."""
    monkeypatch.syspath_prepend(NETWORKS)
    monkeypatch.setenv("TILEWRIGHT_CHECKS", "strict")

    def run_script(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(NETWORKS / script), run_name="__main__")
        output = capsys.readouterr().out
        assert "\nfindings: 0\n" in output
        assert "predicted time on the card" in output
        return [float(figure) for figure in re.findall(r"correlation (\S+),", output)], output

    return run_script


@pytest.mark.parametrize(
    ("script", "least"), [("hamer.py", 0.999), ("moge2.py", 0.999), ("diffusion_planner.py", 0.9999)]
)
def test_with_random_weights(run, script, least):
    (first, second), output = run(script, "--depth", 1)
    assert first >= least
    assert second >= least
    assert "are random" in output


def test_dinov2_at_moges_patches(run, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_attention_heads": 1, "num_hidden_layers": 1, "image_size": 70}
    transformers.Dinov2Model(transformers.Dinov2Config(**sizes, initializer_range=0.1)).save_pretrained(tmp_path)
    transformers.BitImageProcessorPil().save_pretrained(tmp_path)
    Image.fromarray(skimage.data.coffee()).save(tmp_path / "photo.png")
    (features, class_token), _ = run("dinov2.py", tmp_path / "photo.png", "--model", tmp_path)
    assert features >= 0.999
    assert class_token >= 0.999

"""Against `transformers` in fp32, on photographs that scikit-image ships. The real models come from Hugging Face."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import skimage.data
import torch
import transformers
from PIL import ExifTags, Image

import tilewright
from tilewright import models, ttnn
from tilewright.cli import main

VIT, DINOV2 = "google/vit-base-patch16-224", "facebook/dinov2-small"


@pytest.fixture
def strict_device():
    device = tilewright.open_device(checks="strict")
    yield device
    ttnn.close_device(device)


@pytest.fixture(scope="module")
def tiny_vit(tmp_path_factory):
    """A folder as `transformers` saves one, of random weights in bf16."""
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 2, "num_hidden_layers": 2}
    labels = dict(enumerate(["[bold]cat[/bold]", "dog", "crème", "fox", "owl", "elk"]))
    config = transformers.ViTConfig(**sizes, image_size=48, patch_size=8, id2label=labels, initializer_range=0.1)
    transformers.ViTForImageClassification(config).bfloat16().save_pretrained(folder)
    transformers.ViTImageProcessorPil(size={"height": 48, "width": 48}).save_pretrained(folder)
    return folder


def reference(kind, processor, folder, image):
    pixels = processor.from_pretrained(folder)(image, return_tensors="pt")
    with torch.no_grad():
        return kind.from_pretrained(folder, dtype=torch.float32)(**pixels)


def reference_logits(folder, image):
    output = reference(transformers.ViTForImageClassification, transformers.ViTImageProcessorPil, folder, image)
    return output.logits[0].numpy()


def correlation(a, b):
    return np.corrcoef(np.ravel(a), np.ravel(b))[0, 1]


def test_vit_base(strict_device):
    image, model = Image.fromarray(skimage.data.chelsea()), models.load(VIT, strict_device)
    prediction, expected = model(image), reference_logits(model.checkpoint.folder, image)
    assert prediction.findings == []
    assert prediction.top(1)[0][0] == model.checkpoint.labels[expected.argmax()]
    assert "cat" in prediction.top(1)[0][0]
    assert correlation(prediction.logits, expected) >= 0.999


def test_dinov2_small(strict_device):
    image, model = Image.fromarray(skimage.data.coffee()), models.load(DINOV2, strict_device)
    prediction = model(image)
    output = reference(transformers.Dinov2Model, transformers.BitImageProcessorPil, model.checkpoint.folder, image)
    assert prediction.findings == []
    assert prediction.top() == []
    assert correlation(prediction.features, output.last_hidden_state) >= 0.995
    assert correlation(prediction.features[0], output.pooler_output) >= 0.995


def test_fewer_bits_cost_accuracy(strict_device, tiny_vit):
    image = Image.fromarray(skimage.data.astronaut())
    expected = reference_logits(tiny_vit, image)
    runs = [models.load(tiny_vit, strict_device, weights)(image) for weights in models.WEIGHT_FORMATS]
    errors = [np.abs(run.logits - expected).max() for run in runs]
    assert errors[0] < 0.03
    assert errors[1] < 0.06 < errors[2] < 1


def test_an_image_size_of_ones_own(strict_device, tiny_vit):
    image = Image.fromarray(skimage.data.astronaut())
    prediction = models.load(tiny_vit, strict_device, image_size=(40, 72))(image)
    processor = transformers.ViTImageProcessorPil.from_pretrained(tiny_vit)
    pixels = processor(image, size={"height": 40, "width": 72}, return_tensors="pt")
    model = transformers.ViTForImageClassification.from_pretrained(tiny_vit, dtype=torch.float32)
    with torch.no_grad():
        expected = model.vit(**pixels, interpolate_pos_encoding=True).last_hidden_state[0].numpy()
    np.testing.assert_allclose(prediction.features, expected, atol=0.08)


@pytest.mark.parametrize("size", [0, (40, 70), (40,), "40", (40.0, 72)], ids=str)
def test_an_image_size_that_is_no_whole_patches_is_refused(device, tiny_vit, size):
    with pytest.raises(tilewright.UsageError, match="image_size is"):
        models.load(tiny_vit, device, image_size=size)


def test_photographs_as_they_are_saved(tmp_path):
    colour, grey = Image.fromarray(skimage.data.chelsea()), skimage.data.camera()
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    for saved, options, expected in [
        (colour.convert("RGBA"), {}, colour),
        (colour.rotate(90, expand=True), {"exif": turned}, colour),
        (Image.fromarray(grey).convert("LA"), {}, np.dstack([grey] * 3)),
        (Image.fromarray(grey).convert("P"), {}, np.dstack([grey] * 3)),
        (Image.fromarray(grey), {}, np.dstack([grey] * 3)),
        (Image.fromarray(grey.astype(np.uint16) * 257), {}, np.dstack([grey] * 3)),
    ]:
        saved.save(tmp_path / "photo.png", compress_level=0, **options)
        assert np.array_equal(models.read_image(tmp_path / "photo.png"), expected)


@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_pixels_of_an_unknown_range_are_refused(tmp_path, dtype):
    Image.fromarray(np.ones((8, 8), dtype)).save(tmp_path / "photo.tiff")
    with pytest.raises(tilewright.UsageError, match="32-bit pixels"):
        models.read_image(tmp_path / "photo.tiff")


@pytest.mark.parametrize("changes", [{"image_mean": [0, np.nan, 0]}, {"image_std": [1, 0, 1]}])
def test_a_normalisation_that_gives_no_numbers_is_refused(tiny_vit, tmp_path, changes):
    settings = Path(shutil.copytree(tiny_vit, tmp_path / "model")) / "preprocessor_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | changes))
    with pytest.raises(tilewright.UsageError, match="must be finite"):
        models.Checkpoint(settings.parent)


def test_classify(tiny_vit, tmp_path, capsys):
    photo, features = tmp_path / "a photo.jpg", tmp_path / "features.npy"
    Image.fromarray(skimage.data.camera()).save(photo)
    assert main(["classify", str(photo), "--model", str(tiny_vit), "--features", str(features)]) == 0
    output = capsys.readouterr().out
    expected = torch.tensor(reference_logits(tiny_vit, Image.open(photo).convert("RGB"))).softmax(0).topk(5)
    shown = [line.strip().split("%  ") for line in output.splitlines()[:5]]
    labels = models.Checkpoint(tiny_vit).labels
    assert {label: float(share) / 100 for share, label in shown} == pytest.approx(
        {labels[i]: float(share) for share, i in zip(*expected, strict=True)}, abs=0.01
    )
    assert "in 16 launches" in output
    assert all(op in output for op in ("linear_layer_norm", "split_heads", "attention", "merge_heads"))
    assert np.load(features).shape == (37, 64)


def test_the_manuals_example(tiny_vit, tmp_path, monkeypatch):
    page = (Path(__file__).resolve().parents[3] / "docs" / "models.md").read_text()
    monkeypatch.chdir(tmp_path)
    Image.fromarray(skimage.data.chelsea()).save("photo.jpg")
    names = {}
    exec(page.split("```python")[1].split("```")[0].replace(VIT, str(tiny_vit)), names)
    np.testing.assert_allclose(
        names["prediction"].logits, reference_logits(tiny_vit, Image.open("photo.jpg")), atol=0.06
    )


def test_classify_names_a_file_that_is_no_image(tmp_path, capsys):
    (tmp_path / "notes.jpg").write_text("words")
    assert main(["classify", str(tmp_path / "notes.jpg")]) == 1
    assert "notes.jpg cannot be read as an image" in capsys.readouterr().err


@pytest.mark.parametrize(
    "changes, weights, message",
    [
        ({"model_type": "bert"}, None, "type 'bert'"),
        ({"num_attention_heads": 4}, None, "heads of size 16"),
        ({"hidden_size": "64"}, None, 'hidden_size is "64"; it must be a whole number'),
        ({"hidden_act": "relu"}, None, "GELU"),
        ({"num_hidden_layers": 3}, None, "lack encoder.layer.2"),
        ({}, b"cut short", "model.safetensors cannot be read"),
    ],
)
def test_folders_that_cannot_run(device, tiny_vit, tmp_path, changes, weights, message):
    for file in tiny_vit.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / "config.json").write_text(json.dumps(json.loads((tiny_vit / "config.json").read_text()) | changes))
    if weights:
        (tmp_path / "model.safetensors").write_bytes(weights)
    with pytest.raises(ValueError, match=message):
        models.load(tmp_path, device)

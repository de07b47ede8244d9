"""Each key of a model's settings gives the result that `transformers` gives, or is refused by name."""

import json

import numpy as np
import pytest
import torch
import transformers
from answers import model_folders as folders

import tilewright
from tilewright import models

VIT, BIT, DEIT = (getattr(transformers, f"{name}ImageProcessorPil") for name in ("ViT", "Bit", "DeiT"))


@pytest.fixture
def folder(tmp_path):
    folders.save(tmp_path, folders.vit(), folders.vit_processor())
    return tmp_path


def change(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


@pytest.mark.parametrize("processor", [VIT, BIT, DEIT, transformers.CLIPImageProcessorPil])
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"size": 40},
        {"size": [40, 56], "do_center_crop": False},
        {"size": {"shortest_edge": 40}, "do_center_crop": False},
        {"size": 41, "do_center_crop": True, "crop_size": {"height": 64, "width": 32}},
        {"do_resize": False, "do_center_crop": False, "do_pad": True, "pad_size": {"height": 80, "width": 99}},
        {"size": 40, "resample": 0, "do_rescale": False, "image_mean": 0.1},
        {"size": 40, "do_normalize": None, "do_center_crop": None, "image_std": None},
        {"size": 40, "rescale_factor": 0.01, "do_normalize": False},
    ],
    ids=str,
)
def test_pixels_are_those_of_transformers(folder, processor, keys):
    named = {"image_processor_type": processor.__name__.removesuffix("Pil")}
    (folder / "preprocessor_config.json").write_text(json.dumps(named | keys))
    expected = np.asarray(processor.from_pretrained(folder)(folders.PHOTO)["pixel_values"][0])
    pixels = models.Checkpoint(folder).preprocessing.pixels(folders.PHOTO)
    np.testing.assert_allclose(pixels.transpose(2, 0, 1), expected, rtol=1e-5, atol=1e-5)


def test_files_from_other_tools_read_as_the_clean_ones(folder):
    expected = models.Checkpoint(folder).preprocessing.pixels(folders.PHOTO)
    for name, encoding in (("config.json", "utf-8-sig"), ("preprocessor_config.json", "utf-16")):
        with_points = json.loads((folder / name).read_text(), parse_int=float)
        (folder / name).write_text(json.dumps(with_points, indent=2), encoding, newline="\r\n")
    checkpoint = models.Checkpoint(folder)
    assert np.array_equal(checkpoint.preprocessing.pixels(folders.PHOTO), expected)
    assert checkpoint.positions().shape == (17, 64)


def test_a_size_that_follows_the_photograph(device, tmp_path):
    classes = folders.save(tmp_path, folders.dinov2(), folders.dinov2_processor(), do_center_crop=False)
    folders.assert_agrees_or_is_refused(device, tmp_path, classes, cause=None)


def test_weights_in_shards_beside_a_stale_one(device, tmp_path):
    folders.vit().save_pretrained(tmp_path, max_shard_size="40KB")
    folders.vit_processor().save_pretrained(tmp_path)
    folders.vit(seed=1).save_pretrained(tmp_path / "old")
    (tmp_path / "old/model.safetensors").rename(tmp_path / "model-99999-of-99999.safetensors")
    folders.assert_agrees_or_is_refused(device, tmp_path, (transformers.ViTForImageClassification, VIT), cause=None)


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("config.json", {"head_dim": 64}),
        ("config.json", {"is_causal": True}),
        ("config.json", {"num_channels": 1}),
        ("config.json", {"patch_size": [8, 4]}),
        ("config.json", {"image_size": 64}),
        ("config.json", {"quantization_config": {"bits": 4}}),
        ("config.json", {"hidden_size": "64"}),
        ("config.json", {"layer_norm_eps": None}),
        ("config.json", {"id2label": {"1": "dog"}}),
        ("preprocessor_config.json", {"image_std": None}),
        ("preprocessor_config.json", {"do_rescale": "false"}),
        ("preprocessor_config.json", {"image_mean": [0.5, "n/a", 0.5]}),
        ("preprocessor_config.json", {"image_processor_type": "ConvNextImageProcessor"}),
        ("preprocessor_config.json", {"size": {"shortest_edge": 32, "longest_edge": 40}}),
    ],
    ids=str,
)
def test_a_key_that_is_not_followed_is_named(device, folder, file, keys):
    change(folder / file, **keys)
    with pytest.raises(tilewright.UsageError, match=next(iter(keys))):
        models.load(folder, device)


@pytest.mark.parametrize(
    ("problem_type", "labels", "scores"),
    [
        (None, 5, lambda logits: logits.softmax(0)),
        (None, 1, torch.sigmoid),
        ("multi_label_classification", 5, torch.sigmoid),
        ("regression", 5, lambda logits: logits),
    ],
)
def test_scores_follow_the_kind_of_problem(device, tmp_path, problem_type, labels, scores):
    folders.save(tmp_path, folders.vit(problem_type=problem_type, num_labels=labels), folders.vit_processor())
    prediction = models.load(tmp_path, device)(folders.PHOTO)
    expected = dict(zip(prediction.labels, scores(torch.tensor(prediction.logits)).tolist(), strict=True))
    assert dict(prediction.top()) == pytest.approx(expected, rel=1e-5)

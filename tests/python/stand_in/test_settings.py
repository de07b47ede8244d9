import pytest
import ttnn

import tilewright


@pytest.mark.parametrize(
    ("chip", "grid", "banks"), [("p150", (11, 10), 8), ("p150-13x10", (13, 10), 8), ("p100", (11, 10), 7)]
)
def test_the_variable_chooses_the_chip_of_an_unchanged_script(monkeypatch, chip, grid, banks):
    monkeypatch.setenv("TILEWRIGHT_CHIP", chip)
    with ttnn.manage_device(0) as device:
        assert (device.compute_with_storage_grid_size(), device.dram_grid_size()) == (grid, (banks, 1))
        assert len(set(device.get_optimal_dram_bank_to_logical_worker_assignment(ttnn.NOC.NOC_0))) == banks


def test_an_argument_wins_over_its_variable(monkeypatch):
    monkeypatch.setenv("TILEWRIGHT_SEED", "4")
    with tilewright.open_device() as first, tilewright.open_device(seed=0) as second:
        assert (first.seed, second.seed) == (4, 0)


def test_a_wrong_variable_is_named_with_its_choices(monkeypatch):
    monkeypatch.setenv("TILEWRIGHT_CHECKS", "maybe")
    with pytest.raises(tilewright.UsageError, match="TILEWRIGHT_CHECKS is 'maybe'; it must be one of on, off, strict"):
        tilewright.open_device()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chip": "n300"}, "one of p150, "),
        ({"stock_ops": "yes"}, "one of refuse, reference"),
        ({"seed": -1}, "whole number"),
        ({"threads": 2**32}, "whole number"),
        ({"checks_off": "no-such-rule"}, "no-such-rule"),
        ({"colour": "red"}, "no setting named 'colour'"),
    ],
)
def test_a_wrong_setting_is_refused(settings, message):
    with pytest.raises(tilewright.UsageError, match=message):
        tilewright.open_device(**settings)


def test_only_some_settings_change_on_an_open_device(device):
    with pytest.raises(tilewright.UsageError, match="chip can only be set when the device is opened"):
        device.configure(chip="p100")

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import somsim


def coded(tmp_path, pixels, units, **options):
    Image.fromarray(pixels).save(tmp_path / "in.png")
    scenario = {
        "seed": 1,
        "metrics": ["psnr", "noisy_psnr"],
        "distributions": {"a": {"kind": "image_blocks", "path": tmp_path / "in.png", **options}},
        "models": {"a": {"kind": "lbg", "units": units}},
    }
    results = somsim.run(scenario, tmp_path / "out")
    files = {file.stem: np.array(Image.open(file)) for file in tmp_path.glob("out/**/decoded*.png")}
    return results.rows[0], results.networks[0], files


def psnr(a, b):
    return 10 * np.log10(255**2 / np.mean((np.asarray(a, float) - b) ** 2))


@pytest.mark.parametrize(("shape", "holdout"), [((22, 31), 0), ((22, 31, 3), 0.3)])
def test_each_block_becomes_its_nearest_code_and_psnr_is_that_of_the_file(tmp_path, shape, holdout):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    row, net, files = coded(tmp_path, pixels, 8, block=3, flip=0.2, holdout=holdout)
    for y, x in ((0, 0), (6, 27), (18, 3)):
        block = np.s_[y : y + 3, x : x + 3]
        code = net.weights[((net.weights - pixels[block].ravel()) ** 2).sum(axis=1).argmin()]
        assert files["decoded"][block].ravel().tolist() == code.round().tolist()
    assert row["psnr"] == pytest.approx(psnr(files["decoded"], pixels))
    assert row["noisy_psnr"] == pytest.approx(psnr(files["decoded_noisy"], pixels))


def test_the_channel_flips_each_bit_on_its_own(tmp_path):
    pixels = np.random.default_rng(0).integers(4, size=(100, 100), dtype=np.uint8) * 80
    row, net, files = coded(tmp_path, pixels, 4, block=1, flip=0.1)
    sent, received = (net.winners(files[n].reshape(-1, 1)) for n in ("decoded", "decoded_noisy"))
    assert np.bincount(sent ^ received) / 10**4 == pytest.approx([0.81, 0.09, 0.09, 0.01], abs=0.01)
    assert row["psnr"] is None and (files["decoded"] == pixels).all()


def test_there_is_no_noisy_picture_where_a_number_could_name_no_unit(tmp_path):
    row, _, files = coded(tmp_path, np.arange(256, dtype=np.uint8).reshape(16, 16), 3)
    assert (row["noisy_psnr"], list(files)) == (None, ["decoded"])


def test_the_hypercube_gives_up_accuracy_and_loses_less_to_noise(cli, scenarios):
    ended = cli(
        "run", scenarios / "image_coding.toml", "--set", "repeats=1", "--json", "--out", "o"
    )
    rows = {row["model"]: row for row in json.loads(ended.out)}
    assert rows["LBG"]["psnr"] > rows["hypercube"]["psnr"] > 25
    assert rows["hypercube"]["noisy_psnr"] > rows["LBG"]["noisy_psnr"] + 1
    assert len(list(Path("o").glob("runs/*/outputs/decoded*.png"))) == 6

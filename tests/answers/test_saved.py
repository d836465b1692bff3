"""Each folder of saved/ holds network files of one release, and what that release made of them.

Never write these again. A release that changes the format adds a folder.
"""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import somsim

SAVED = Path(__file__).with_name("saved")
NETWORKS = [f"0.1.0/{name}" for name in ("hex", "gcs", "lbg")]


def assert_as_stored(frame, path):
    stored = pl.read_csv(path)
    assert_frame_equal(frame[stored.columns], stored, check_dtypes=False)


@pytest.mark.filterwarnings("ignore:a .csv file cannot hold")
@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_of_an_earlier_release_has_the_same_units_and_answers(name, tmp_path):
    path = SAVED / f"{name}.npz"
    net = somsim.load(path)
    assert_as_stored(
        net.assign(path.with_name("rows.csv"), fill=True), SAVED / f"{name}-answers.csv"
    )
    net.export(tmp_path / "units.csv")
    assert_as_stored(pl.read_csv(tmp_path / "units.csv"), SAVED / f"{name}-units.csv")


def test_a_doubled_codebook_of_an_earlier_release_keeps_its_tree():
    codes = somsim.load(SAVED / "0.1.0/lbg.npz").tree.search(SAVED / "0.1.0/rows.csv")
    assert codes.tolist() == [2, 2, 1, 0, 3, 7, 3, 2, 7, 1]

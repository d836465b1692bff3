import numpy as np
import pytest
from PIL import Image

import somsim
from somsim.plugin import Distribution


def source(kind, **options):
    return Distribution.parse({"kind": kind, **options}).open(5000, 1)(1)


def signals(kind, **options):
    return source(kind, **options).rows.all().signals


def test_a_ring_is_uniform_in_its_area():
    radii = np.hypot(*(signals("ring", inner=0.1, outer=0.5) - 0.5).T)
    assert 0.1 <= radii.min() < radii.max() <= 0.5
    assert (radii < 0.3).mean() == pytest.approx((0.09 - 0.01) / (0.25 - 0.01), abs=0.01)


def test_a_sphere_has_equal_mass_in_equal_slices():
    points = signals("sphere")
    assert np.allclose(np.linalg.norm(points - 0.5, axis=1), 0.5)
    assert np.histogram(points[:, 2], 4, (0, 1))[0] / len(points) == pytest.approx(0.25, abs=0.01)


def test_a_swiss_roll_is_a_spiral_drawn_out_along_its_axis():
    x, y, z = (signals("swiss_roll") - 0.5).T
    angle = np.hypot(x, y) / 0.5 * 4.5 * np.pi
    assert np.allclose(np.exp(1j * angle), (x + 1j * y) / np.hypot(x, y))
    assert z.std() == pytest.approx(12**-0.5, rel=0.02)


def test_spirals_name_their_arm_in_the_stream_the_rows_and_the_test_signals():
    spirals = source("spirals")
    for block in (spirals.signals(8000, 9000), spirals.rows.all(), spirals.test().all()):
        x, y = (block.signals - 0.5).T
        turns = np.hypot(x, y) / 0.5 * 3.25 - 0.25
        opposite = np.cos(np.arctan2(y, x) - 2 * np.pi * turns) < 0
        assert (block.targets == opposite).all()
        assert 0.4 < block.targets.mean() < 0.6


@pytest.mark.parametrize("form", ["L", "RGB", "P", "16 bits", "transparent", "rotated"])
def test_a_picture_gives_signals_where_a_viewer_shows_it_dark(tmp_path, form):
    greys = np.full((2, 4), 255, np.uint8)
    greys[0, 0], greys[1, 3] = 0, 170
    picture, exif = Image.fromarray(greys), Image.Exif()
    if form == "16 bits":
        picture = Image.fromarray(greys.astype(np.uint16) * 257)
    elif form == "transparent":
        picture = Image.fromarray(np.dstack([0 * greys, 255 - greys]))
    elif form == "rotated":
        picture, exif[0x0112] = picture.rotate(180), 3
    else:
        picture = picture.convert(form)
    picture.save(tmp_path / "p.png", exif=exif)
    x, y = signals("picture", path=tmp_path / "p.png").T
    top_left, bottom_right = (x < 0.25) & (y > 0.25) & (y < 0.5), (x > 0.75) & (y < 0.25)
    assert (top_left | bottom_right).all()
    assert top_left.mean() == pytest.approx(0.75, abs=0.01)


def test_an_unusable_picture_is_named(tmp_path):
    Image.new("L", (2, 2), 255).save(tmp_path / "blank.png")
    (tmp_path / "text.png").write_text("no picture")
    for name, why in (("blank", "no dark pixel"), ("text", "no picture"), ("gone", "No such")):
        with pytest.raises(somsim.SomsimError, match=f"{name}.png.*{why}"):
            source("picture", path=tmp_path / f"{name}.png")


POINT = {"kind": "uniform", "low": 0, "high": 0}


def test_a_drifting_distribution_glides_between_its_offsets_and_back():
    drifting = source("drifting", of=POINT, offsets=[[0, 0], [4, 8]], every=4)
    assert drifting.signals(0, 9).signals[:, 0].tolist() == [0, 1, 2, 3, 4, 3, 2, 1, 0]
    assert (drifting.test(after=3).all().signals == [2, 4]).all()


def test_a_jumping_distribution_changes_at_once():
    far = {"kind": "uniform", "low": 5, "high": 5}
    jumping = source("jumping", of=[POINT, far], every=2)
    assert jumping.signals(0, 5).signals[:, 1].tolist() == [0, 0, 5, 5, 0]
    assert jumping.test(after=2).all().signals.max() == 0


def test_a_table_can_move_too(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,5\n3,6\n")
    table = {"kind": "file", "path": tmp_path / "t.csv"}
    moved = source("jumping", of=table | {"scale": "none"}).test(after=10_001).all().signals
    assert np.unique(moved, axis=0).tolist() == [[2, 5], [4, 6]]
    with pytest.raises(somsim.SomsimError, match="own units"):
        source("jumping", of=table)


def test_moving_keeps_the_targets_and_refuses_mixed_dimensions():
    assert set(source("drifting", of="spirals").signals(0, 50).targets) == {0, 1}
    with pytest.raises(somsim.SomsimError, match=r"dimension, not \[2, 3\]"):
        source("jumping", of=["ring", "sphere"])

import re
from itertools import product

import numpy as np
import pytest

import somsim
from somsim.views.dashboard.screen import arranged

Terminal = pytest.importorskip("terminals", reason="there are no pseudo-terminals").Terminal

BRAILLE = "[\u2801-\u28ff]"


def signals(screen):
    return re.findall(r"units  (\S+) signals", screen)


def test_watching_obeys_keys_fits_the_window_and_changes_no_result(scenarios, tmp_path):
    scenario = scenarios / "unfold.toml"
    with Terminal("run", scenario, "--watch", "--out", tmp_path) as terminal:
        terminal.until("q to results")
        terminal.press(" r")
        screen = terminal.until(lambda text: "paused" in text and signals(text) == ["0", "0"])
        assert "Two nets unfold, and the signals jump  on islands" in screen
        assert re.search(r"KFM  64 units.*GCS  3 units", screen)
        assert "rate 0.5  sigma 3" in screen and "quantization_error" in screen
        assert len(re.findall(BRAILLE, screen)) > 200
        colours = {
            letter.fg for line in terminal.screen.buffer.values() for letter in line.values()
        }
        assert len(colours) >= 4

        terminal.press("--ss\x1b[C")
        terminal.until(lambda text: signals(text) == ["3", "3"] and "speed 1/4x" in text)
        small = len(re.findall(BRAILLE, terminal.text))
        terminal.resize(150, 45)
        terminal.until(lambda text: len(re.findall(BRAILLE, text)) > 2.5 * small)
        terminal.press("u")
        terminal.until("KFM: U-matrix")
        assert signals(terminal.text) == ["3", "3"]

        terminal.press("+++++++ ")
        assert terminal.wait() == 0
        assert terminal.restored
        assert "Results are in" in terminal.text and "q to results" not in terminal.text
    for path, net in zip(
        sorted(tmp_path.glob("runs/*/network.npz")), somsim.run(scenario).networks, strict=True
    ):
        assert np.array_equal(somsim.load(path).weights, net.weights)


def test_a_long_run_shows_speed_and_time_left_and_ctrl_c_restores_the_terminal(scenarios, tmp_path):
    endless = ["--set", "model.signals=2_000_000_000"]
    with Terminal("fit", scenarios / "wine.csv", *endless, cwd=tmp_path) as terminal:
        screen = terminal.until(lambda text: re.search(r"signals/s  [\d:]+ left", text))
        assert "kfm, projected" in screen and "U-matrix" in screen and "rate 0." in screen
        assert terminal.screen.cursor.hidden
        terminal.press("\x03")
        assert terminal.wait() == 130
        assert terminal.restored and "Traceback" not in terminal.text


def test_without_colour_or_unicode_it_is_ascii_with_names_as_typed(awkward, tmp_path):
    plain = {"NO_COLOR": "1", "PYTHONIOENCODING": "ascii"}
    with Terminal("run", awkward, "--watch", cwd=tmp_path, **plain) as terminal:
        screen = terminal.until(lambda text: "q to results" in text and "$a_b$" in text)
        assert "</title>[/x] &amp;  on <script>" in screen
        assert re.search(r"\[/x\], projected.*\$a_b\$, projected", screen)
        nets = screen.split("signals\n")[1].split("sigma")[0]
        assert 13 <= nets.count("o") <= 20 + 6 and "\\u" not in screen
        terminal.press(" ")
        terminal.until("paused")
        terminal.press("\x03")
        assert terminal.wait() == 130
        assert terminal.restored
        assert terminal.written.isascii()
        codes = {
            c for s in re.findall(rb"\x1b\[([\d;]*)m", terminal.written) for c in s.split(b";")
        }
        assert codes <= {b"0", b"1", b"2"}


def test_a_short_run_leaves_its_trained_nets_above_the_summary(awkward, awkward_results, tmp_path):
    with Terminal("run", awkward, "--out", tmp_path, lines=70) as terminal:
        assert terminal.wait() == 0
        assert re.search(rf"(?s){BRAILLE}.*100%  6 of 6 runs.*Results are in", terminal.text)
        assert signals(terminal.text) == ["900", "500"]
    for row, net in zip(awkward_results.rows, awkward_results.networks, strict=True):
        assert np.array_equal(somsim.load(tmp_path / row["network"]).weights, net.weights)


def test_every_plan_fits_its_window_and_80_by_24_holds_six_models_and_their_curves():
    for count, width, height in product(range(1, 7), range(10, 260, 13), range(1, 70, 3)):
        if plan := arranged(count, True, width, height):
            below = plan.charts[0] == width
            assert plan.across * plan.tile[0] + plan.charts[0] * (not below) <= width
            assert plan.down * plan.tile[1] + plan.charts[1] * below <= height
        else:
            assert width < 22 or height < 5
    for count in range(1, 7):
        plan = arranged(count, True, 80, 20)
        assert plan.across * plan.down >= count and min(plan.charts) >= 5

import pytest

import somsim
from somsim.engine.loading import load_scenario
from somsim.engine.pairings import Cell
from somsim.views.summary import summary
from somsim.views.terminal import console
from somsim.views.wording import cell_text


@pytest.mark.parametrize(
    ("mean", "spread", "text"),
    [
        (0.001083, 7.6e-5, "0.00108 ± 0.00008"),
        (0.11052, 0.00114, "0.1105 ± 0.0011"),
        (13555.2, 319.4, "13,555 ± 319"),
        (-0.0015, 0.024, "0.00 ± 0.02"),
        (7.4721e-9, 5.7e-10, "7.5e-09 ± 6e-10"),
        (3e200, None, "3e+200"),
        (1.39, 2e-16, "1.39 ± 2e-16"),
        (0.123456, None, "0.1235"),
        (None, None, "-"),
    ],
)
def test_a_mean_has_the_digits_that_its_spread_leaves(mean, spread, text):
    assert cell_text(Cell(mean, spread)) == text


@pytest.mark.parametrize("sweep", [[], ["models.f.interval={ sweep = [1, 2] }"]])
def test_every_value_stands_whole_in_a_narrow_window(scenarios, sweep):
    settings = ["repeats=2", "test_signals=500", "history.points=0", *sweep]
    results = somsim.run(load_scenario(scenarios / "andrew.toml", settings).described())
    terminal = console()
    terminal.width = 45
    with terminal.capture() as printed:
        terminal.print(*summary(results, 45), sep="\n")
    for pairing in results.summary():
        for name in ("dead_units", "topographic_error", "global_order", "mean_squared_error"):
            assert cell_text(pairing.cells[name]) in printed.get()

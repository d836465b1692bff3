"""Every scenario that comes with somsim runs as a user would get and run it."""

import json
from pathlib import Path

import pytest

from somsim.engine.loading import load_scenario
from somsim.engine.scoring import metric_columns

NAMES = sorted(path.stem for path in (Path(__file__).parents[2] / "scenarios").glob("*.toml"))
CUT_DOWN = {
    "large_map": [
        "test_signals=2000",
        "distributions.square.rows=8192",
        "distributions.roll.rows=8192",
        "models.splitting.interval=1",
        "models.splitting.final_batches=1",
        "models.batch.epochs=2",
        "models.online.signals=5000",
    ],
    "noisy_channel": ["distributions.normal.rows=2000", "models.hypercube.final_batches=2"],
    "problem_size": [
        "test_signals=2000",
        "models.KFM-1600.signals=5000",
        "models.GCS-1.units=100",
        "models.GCS-2.units=400",
    ],
}


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_scenario_gives_every_metric_and_a_report(name, cli):
    assert cli("new", "scenario", name).status == 0
    settings = [f"--set={setting}" for setting in ["repeats=1", *CUT_DOWN.get(name, [])]]
    ended = cli("run", f"{name}.toml", "--out", "out", "--json", *settings)
    assert ended.status == 0, ended.err
    rows = json.loads(ended.out)
    metrics = metric_columns(load_scenario(f"{name}.toml").metrics)
    assert {row[metric] is None for row in rows for metric in metrics} == {False}
    assert "<h2>Networks</h2>" in Path("out/report.html").read_text("utf-8")

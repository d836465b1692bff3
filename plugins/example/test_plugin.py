from pathlib import Path

import pytest
from somsim_example import fast, metric, model

import somsim
from somsim.testing import check


@pytest.mark.parametrize("plugin", [model.Competitive, fast.FastCompetitive, metric.Busiest])
def test_it_keeps_the_contract(plugin):
    check(plugin)


def test_the_installed_kernel_learns_what_the_numpy_model_does():
    results = somsim.run(Path(__file__).with_name("scenario.toml"))
    assert not results.failures
    slow, quick = results.networks[:2]
    assert quick.weights == pytest.approx(slow.weights, abs=1e-4)

import json

import numpy as np
import pandas as pd
import pytest

import somsim

RNG = np.random.default_rng(0)
OLD = pd.DataFrame({"a": RNG.random(600) * 1000, "b": RNG.random(600)})
OLD["side"] = np.where(OLD.a < 500, "left", "right")
NEW = pd.DataFrame({"b": RNG.random(600) + 0.3, "a": RNG.random(600) * 1000})


def trained(kind="kfm", **options):
    return somsim.fit(OLD, kind, seed=1, scale="standard", label="side", **options)


@pytest.mark.parametrize("kind", ["kfm", "gcs", "lbg"])
def test_a_continued_network_follows_new_rows_and_keeps_all_else(kind):
    net = trained(kind)
    before = net.weights.copy()
    later = net.continued(NEW, seed=2)
    assert later.measure("quantization_error", NEW) < 0.8 * net.measure("quantization_error", NEW)
    assert np.array_equal(net.weights, before)
    assert np.array_equal(later.edges, net.edges)
    assert np.array_equal(later.scaling.spread, net.scaling.spread)
    assert later.columns == ["a", "b"]
    assert later.labels.tolist() == net.labels.tolist()


def test_continuing_is_kohonens_rule_at_the_width_where_training_ended():
    net = somsim.fit(RNG.random((50, 2)), topology={"kind": "chain", "shape": 5}, sigma=[2, 0.8])
    signal = np.array([[0.3, 0.6]])
    apart = np.arange(5) - net.winners(signal)
    expected = net.weights + 0.2 * np.exp(-(apart**2) / 1.28)[:, None] * (signal - net.weights)
    later = net.continued(signal, epochs=1, rate=0.2)
    assert np.allclose(later.weights, expected, atol=1e-6)
    assert later.continued(signal).model["sigma"] == [0.8, 0.8]


def test_one_seed_gives_one_continuation_on_any_number_of_threads():
    net = trained(epochs=5)
    one, again, other = (net.continued(NEW, *how).weights for how in [(2, 1), (2, 3), (3, 1)])
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)


def test_the_command_continues_a_file_as_python_does_and_its_scenario_runs_again(cli):
    trained(epochs=5).save("old.npz")
    NEW.to_csv("new.csv", index=False)
    flags = ["--seed", 2, "--out", "more", "--json", "--no-report"]
    [row] = json.loads(cli("fit", "new.csv", "--continue", "old.npz", *flags).out)
    expected = somsim.load("old.npz").continued("new.csv", seed=2).weights
    assert np.array_equal(somsim.load(f"more/{row['network']}").weights, expected)
    assert np.array_equal(somsim.run("more/scenario.toml").networks[0].weights, expected)


@pytest.mark.parametrize(
    ("rows", "cause"), [(NEW[["b"]], "'?a'?"), (np.array([[np.inf, 1]]), "infinite")]
)
def test_rows_that_do_not_fit_the_network_are_refused(rows, cause):
    with pytest.raises(somsim.SomsimError, match=cause):
        trained(epochs=1).continued(rows)

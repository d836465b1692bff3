"""The contracts of topologies, distributions, metrics and observers."""

import copy
import math
import numbers
from typing import Any

import numpy as np

from somsim.engine.experiment import Experiment
from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError, Undefined
from somsim.plugin import Distribution, Layout, Metric, Observer, Setup, Table, Topology, Trial
from somsim.signals.rows import leaf_size
from somsim.signals.source import Source
from somsim.testing import samples
from somsim.testing.contract import SEED, attempt, check_outputs, require, same
from somsim.testing.description import reloaded
from somsim.testing.models import check_saving


def check_topology(topology: Topology) -> None:
    rows = samples.table()
    with attempt("on a table of 300 rows"):
        resolved, again = (topology.resolve(Setup(samples.source(rows))) for _ in range(2))
        layout = resolved.layout()
        require(isinstance(layout, Layout), "must return a `Layout` from `layout`.")
        twin: Any = reloaded(again)
        require(
            same(layout, twin.layout()),
            "gives two layouts for one seed. `layout` must depend on the options alone; `resolve` "
            "may fill them in from `setup`.",
        )
    require(layout.size > 0, "has no units.")
    if layout.grid is not None:
        cells = layout.grid.cells
        require(
            cells.shape == (layout.size, len(layout.grid.shape))
            and len(np.unique(cells, axis=0)) == layout.size,
            "needs a cell of its own on the grid for each unit. Or leave the grid out.",
        )
    check_saving(samples.network(layout, rows.values))
    for name, awkward in {"a generated distribution": None, **samples.awkward()}.items():
        with attempt(f"on {name}", "Handle it, or raise a SomsimError.", allowed=SomsimError):
            topology.resolve(Setup(samples.source(awkward))).layout()


def check_distribution(distribution: Distribution) -> None:
    with attempt("when signals are drawn"):
        source = distribution.open(200, 1)(SEED)
        expected = _signals(source, 1)
        require(
            all(block.signals.shape[1] == source.dim for block in expected),
            "must give the same number of columns each time.",
        )
        twin: Any = reloaded(distribution)
        for opened, order in ((distribution.open(200, 1), -1), (twin.open(200, 3), 1)):
            require(
                same(expected, _signals(opened(SEED), order)),
                "gives other signals for the same seed. Use no randomness but the `rng` that it "
                "is handed, and keep nothing from one call to the next.",
            )
    require(not np.isnan(expected[0].signals).all(), "gives nothing but gaps.")
    with attempt("when asked for its `outputs`"):
        for layout in samples.layouts().values():
            net = samples.network(layout, expected[0].signals)
            net.scaling = source.scaling
            check_outputs(
                distribution.outputs(Trial(net, source.test(), (), source.table, source.held_out))
            )


def _signals(source: Source, order: int) -> list[Any]:
    """Return some of each kind of signal, having asked for them forwards (1) or backwards (-1)."""
    late = 3 * source.block_size
    requests = [
        lambda: source.signals(0, 100),
        lambda: source.signals(late - 50, late + 50),
        lambda: source.rows.take(np.arange(min(source.rows.count, 100))),
        lambda: source.test(late).take(np.arange(1)),
    ]
    return [request() for request in requests[::order]][::order]


def check_metric(metric: Metric) -> None:
    require(
        metric.better in ("lower", "higher", "zero", "neither"),
        'must set `better` to "lower", "higher", "zero" or "neither".',
    )
    layouts, plain = samples.layouts(), samples.table()
    lattice = layouts["a 3 x 4 lattice"]
    for name, layout in layouts.items():
        _check_value(metric, f"on {name}", layout, plain)
    for name, rows in {"rows with gaps": samples.gappy(), **samples.awkward()}.items():
        _check_value(metric, f"on {name}", lattice, rows)
    large = samples.table(2 * leaf_size(2) + 1)
    with attempt(f"on {len(large.values):,} rows"):
        values = [_value(metric, _trial(lattice, large, threads)) for threads in (1, 3)]
    require(same(*values), f"gives two values for one large input. {_REPEATABLE}")


_REPEATABLE = "Take randomness from `trial.rng(role)`, and keep nothing between calls."


def _trial(layout: Layout, rows: Table, threads: int = 1) -> Trial:
    net = samples.network(layout, rows.values)
    return Trial(net, samples.source(rows, threads).test(), table=rows)


def _value(metric: Metric, trial: Trial) -> Any:
    try:
        return metric.measure(trial)
    except Undefined as reason:
        require(str(reason), "raises Undefined without a reason.")
        return Undefined


def _check_value(metric: Metric, where: str, layout: Layout, rows: Table) -> None:
    trial = _trial(layout, rows)

    def shared() -> tuple[Any, ...]:
        return trial.weights, layout, trial.winners, trial.errors, trial.hits, trial.row_weights

    before = copy.deepcopy(shared())
    remedy = "Where there is no value, raise Undefined with the reason."
    with attempt(where, remedy):
        value = _value(metric, trial)
        require(
            value is Undefined or (isinstance(value, numbers.Real) and math.isfinite(value)),
            f"returns {value!s:.60} {where}, which is no finite number. {remedy}",
        )
        require(
            same(before, shared()),
            "changes the trial's arrays, which the other metrics share. Copy them first.",
        )
        require(same(value, _value(metric, trial)), f"gives two values {where}. {_REPEATABLE}")


def check_observer(observer: Observer) -> None:
    def networks(*observers: Observer) -> list[Any]:
        scenario = {
            "seed": SEED,
            "observers": observers,
            "distributions": {"square": samples.Square(rows=500)},
            "models": {
                "online": {"kind": "kfm", "signals": 1000},
                "batch": {"kind": "kfm", "mode": "batch", "epochs": 3},
            },
        }
        results = Experiment(Scenario.parse(scenario), jobs=1).perform()
        for outcome in results.outcomes:
            if outcome.error:
                raise outcome.error
        return [(o.network and o.network.weights, o.scores.values) for o in results.outcomes]

    with attempt("in a scenario"):
        require(
            same(networks(), networks(observer)),
            "changes the results. Work on the copy that `training.network()` returns.",
        )

"""The contract of a model: one seed gives one result, and nothing is lost or made up."""

import copy
import json
import tempfile
from collections.abc import Callable, Iterator
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from somsim.engine.training import Training
from somsim.errors import SomsimError
from somsim.network.file import load_network
from somsim.network.network import Network
from somsim.plugin import BatchLearner, Model, Table
from somsim.plugin.state import State
from somsim.signals.rows import leaf_size
from somsim.testing import samples
from somsim.testing.contract import attempt, check_outputs, require, same
from somsim.testing.description import reloaded

MOST_CHUNKS = 20_000
CUTS = (1, 2, 61, 307)


def check_model(model: Model) -> None:
    options = copy.deepcopy(model.described())
    rows = samples.table()
    with attempt("on a table of 300 rows"):
        training = _trained(model, rows)
        expected = _result(training)
    require(
        same(options, model.described()) and same(rows, samples.table()),
        "changes its options or its data while it trains. Copy what the learner changes.",
    )
    _check_products(training)
    for where, variant, breach in _VARIANTS:
        with attempt(where):
            require(same(expected, _result(variant(model, rows))), breach)
    _check_threads(model)
    _check_gaps(model, training.network())
    for name, awkward in {"a generated distribution": None, **samples.awkward()}.items():
        remedy = "Handle such data, or refuse it with a SomsimError."
        with attempt(f"on {name}", remedy, allowed=SomsimError):
            _result(_trained(model, awkward))


def _chunks(training: Training, sizes: tuple[int, ...] = (samples.BLOCK,)) -> Iterator[int]:
    """Train to the end, yielding the number of chunks done before each further one."""
    for done in count():
        if training.finished:
            return
        require(
            done < MOST_CHUNKS,
            f"is still training after {training.step:,} steps. `length` must be reached, or `ask` "
            "return None; if it is only long, give `check` options that make it short.",
        )
        yield done
        training.advance(sizes[done % len(sizes)])


def _finish(training: Training, sizes: tuple[int, ...] = (samples.BLOCK,)) -> Training:
    for _ in _chunks(training, sizes):
        pass
    return training


def _trained(model: Any, rows: Table | None) -> Training:
    return _finish(Training(model, samples.source(rows)))


def _result(training: Training) -> tuple[Any, ...]:
    net = training.network()
    return net.scaled_weights, net.edges, net.arrays, net.signals


def _side_by_side(model: Model, rows: Table) -> Training:
    training, other = (Training(model, samples.source(data)) for data in (rows, samples.table(200)))
    for _ in zip_longest(_chunks(training), islice(_chunks(other), 10)):
        pass
    return training


def _watched(model: Model, rows: Table) -> Training:
    training = Training(model, samples.source(rows))
    for done in _chunks(training):
        if done.bit_count() <= 1:
            training.network()
            training.learner.status()
            training.learner.state()
            if isinstance(training.learner, BatchLearner):
                training.learner.ask()
    return training


def _cut(model: Model, rows: Table) -> Training:
    return _finish(Training(model, samples.source(rows)), CUTS)


def _resumed(model: Model, rows: Table) -> Training:
    """Stop after 1, 2, 4, 8, ... chunks, and go on each time in a new learner."""
    training = Training(model, samples.source(rows))
    for done in count(1):
        training.advance(samples.BLOCK)
        if training.finished or done > MOST_CHUNKS:
            break
        if done.bit_count() == 1:
            position, state = training.state()
            training = Training(model, samples.source(rows))
            training.restore(position, _stored(state))
    return training


def _stored(state: State) -> State:
    arrays = {name: np.array(array) for name, array in state.arrays.items()}
    return State(arrays, json.loads(json.dumps(state.values)))


_VARIANTS: list[tuple[str, Callable[[Model, Table], Training], str]] = [
    (
        "in a second run",
        _trained,
        "gives two results for one seed. Take all randomness from `setup.rng(role)`, and keep "
        "nothing from one run to the next.",
    ),
    (
        "with its options saved and read again",
        lambda model, rows: _trained(reloaded(model), rows),
        "trains differently from a saved scenario, which spells out every default. Let a default "
        "of None, not `given`, stand for an option that is unset.",
    ),
    (
        "beside another run",
        _side_by_side,
        "is disturbed by another run. Keep state on the learner, not in a class or a module.",
    ),
    (
        "when it is looked at in mid-run",
        _watched,
        "changes when it is looked at. `weights`, `layout`, `status`, `arrays`, `state` and `ask` "
        "must leave the learner as it is.",
    ),
    (
        "when its blocks are cut",
        _cut,
        "is declared `cuttable`, but its result depends on where blocks are cut. Count from "
        "`block.first`, do nothing once a block, or remove `cuttable = True`.",
    ),
    (
        "when it is stopped and resumed",
        _resumed,
        "gives another result when stopped and resumed. What changes in training must be in public "
        "attributes of the learner: a name that starts with _ is not saved.",
    ),
]


def _check_products(training: Training) -> None:
    learner = training.learner
    with attempt("when its state is saved"):
        _stored(learner.state())
    with attempt("when asked for its `status`", "It must map names to numbers."):
        np.array(list(learner.status().values()), float)
    with attempt("when asked for its `outputs`"):
        check_outputs(learner.outputs())
    check_saving(training.network())
    reloaded(training.model)


def check_saving(net: Network) -> None:
    remedy = "What it keeps in the network must be arrays of numbers."
    with attempt("when its network is saved", remedy), tempfile.TemporaryDirectory() as folder:
        net.save(Path(folder, "network.npz"))
        loaded = load_network(Path(folder, "network.npz"))
    require(
        same((net.weights, net.layout, net.arrays), (loaded.weights, loaded.layout, loaded.arrays)),
        f"makes a network that changes when it is saved and loaded. {remedy}",
    )


def _check_threads(model: Model) -> None:
    """Only a table of several leaves is shared among threads; its first few chunks will do."""
    rows, results = samples.table(2 * leaf_size(2) + 1), []
    with attempt(f"on a table of {len(rows.values):,} rows"):
        for threads in (1, 3):
            training = Training(model, samples.source(rows, threads))
            for _ in islice(_chunks(training), 3):
                pass
            results.append(_result(training))
    require(
        same(*results),
        "gives a result that depends on the number of threads. Sum over rows with a `Pass` or "
        "`rows.fold`, which merge in a fixed order.",
    )


def _check_gaps(model: Model, whole: Network) -> None:
    remedy = "A gap is NaN: skip it in distance and update, or refuse gaps with a SomsimError."
    with attempt("on rows with gaps", remedy, allowed=SomsimError):
        weights = _result(_trained(model, samples.gappy()))[0]
        reach = np.abs(whole.weights - samples.CENTRE).max()
        require(np.abs(weights - samples.CENTRE).max() < reach + 3, f"reads gaps as 0. {remedy}")

"""The functions that `somsim` exports. Each builds a scenario and runs the one engine."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from somsim.engine.best import best_seed
from somsim.engine.experiment import Experiment
from somsim.engine.loading import load_scenario
from somsim.engine.output.claiming import refuse_if_used
from somsim.engine.output.folder import Folder, with_recorded_seed
from somsim.engine.results import Results
from somsim.engine.scenario import History, Scenario
from somsim.errors import SomsimError
from somsim.network.network import Network
from somsim.plugin import Dataset, Distribution, Listener, Model, Table, TableOptions, read_table
from somsim.plugin.registry import Registry
from somsim.signals.scaling import Scale


class InMemory(Dataset, TableOptions):
    """An array or a data frame, which is used as it is unless `scale` is given."""

    kind = "memory"
    data: Any
    scale: Scale = "none"

    def read(self) -> Table:
        return read_table(self.data, self)

    def described(self, only_given: bool = False) -> dict[str, Any]:
        return super(InMemory, self.replace(data=None)).described(only_given)


def run(
    scenario: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    resume: bool = False,
    jobs: int | None = None,
    threads: int | None = None,
    client: Any = None,
    plugins: Iterable[str | Path] | str | Path = (),
    listeners: Sequence[Listener] = (),
) -> Results:
    """Run every model of a scenario on every distribution.

    Parameters
    ----------
    scenario
        A TOML file, or a dict of the same form.
    out
        A new or empty folder for the results. Without it nothing is written.
    resume
        Continue the runs in `out`, if it holds any, to the results of an unbroken run.
    jobs, threads
        How many runs go at once, and the threads that they share; by default, all cores.
    client
        A Dask client, whose workers do the training.
    plugins
        Single-file plugins to load.
    listeners
        They are told how the runs go.

    Returns
    -------
    Results
        With `.rows` and `.networks`. If some runs fail, a warning names them and `.failures`
        holds them; if all fail, the first error is raised.
    """
    if out is not None:
        refuse_if_used(Path(out), resume)
    elif resume:
        raise SomsimError("resume: give the folder of the stopped runs as `out`")
    plugins = [plugins] if isinstance(plugins, str | Path) else plugins
    registry = Registry(plugins) if plugins else None
    loaded = load_scenario(scenario, registry=registry)
    if out is not None:
        loaded = with_recorded_seed(loaded, Path(out))
    experiment = Experiment(loaded, jobs, threads, client)
    experiment.check()
    folder = None if out is None else Folder(Path(out), experiment.scenario, resume)
    return _unless_all_failed(experiment.perform(folder, listeners))


def fit(
    data: Any,
    model: str | type[Model] = "kfm",
    seed: int | None = None,
    threads: int | None = None,
    best_of: int = 1,
    client: Any = None,
    **options: Any,
) -> Network:
    """Train one network. No metric is computed and no file is written.

    Parameters
    ----------
    data
        An array or a data frame, which is used as it is; or a path, whose columns are
        standardised. NaN is a gap. A warning names any column that is left out unasked.
    model
        A kind of model, or a `Model` class.
    seed
        Decides every random number. Unset, one is drawn and kept as `net.seed`.
    best_of
        Try this many seeds, and keep the network with least error on the training rows.
    client
        A Dask client. A batch model then trains on rows that are spread over its workers.
    **options
        `clusters`, the model's options, and the table's, such as `label`, `ignore`, `scale`.

    Examples
    --------
    >>> net = fit([[0.0], [0.1], [5.0], [5.1]], topology={"kind": "chain", "shape": [2]}, seed=1)
    >>> net.weights.shape
    (2, 1)
    """
    scenario = fit_scenario(data, model, seed, options)
    if best_of == 1:
        return _only_network(scenario, threads, client)
    best = best_seed(scenario, best_of, threads, client)
    _warn_of_what_was_left_out(best.experiment, stacklevel=3)
    return best.network


def continued(
    net: Network, data: Any, seed: int | None, threads: int | None, options: dict[str, Any]
) -> Network:
    """Do what `Network.continued` says."""
    for_data, for_model = _share_out(options)
    rows = Distribution.parse({"kind": "new_rows", "network": net, "path": data, **for_data})
    model = Model.parse({"kind": "continued", "network": net, **for_model})
    return _only_network(_one_run(rows, model, seed, options), threads)


def fit_scenario(
    data: Any, model: str | type[Model], seed: int | None, options: dict[str, Any]
) -> Scenario:
    """Return the scenario of one model on one table."""
    for_data, for_model = _share_out(options)
    if isinstance(data, str | os.PathLike):
        distribution = Distribution.parse({"kind": "file", "path": data, **for_data})
    else:
        distribution = InMemory.parse({"data": data, **for_data})
    described = (
        model.parse(for_model)
        if isinstance(model, type)
        else Model.parse({"kind": model, **for_model})
    )
    return _one_run(distribution, described, seed, options)


def _share_out(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the table's options and the model's."""
    for_data = {key: value for key, value in options.items() if key in InMemory.model_fields}
    return for_data, {k: v for k, v in options.items() if k not in for_data and k != "clusters"}


def _one_run(
    distribution: Distribution, model: Model, seed: int | None, options: dict[str, Any]
) -> Scenario:
    return Scenario.parse(
        {
            "seed": seed,
            "clusters": options.get("clusters"),
            "metrics": [],
            "history": History(points=0, metrics=[]),
            "distributions": {"data": distribution},
            "models": {model.kind: model},
        }
    )


def _only_network(scenario: Scenario, threads: int | None, client: Any = None) -> Network:
    experiment = Experiment(scenario, None, threads, client)
    if scenario.clusters:
        experiment.check()
    [network] = _unless_all_failed(experiment.perform()).networks
    assert network is not None
    _warn_of_what_was_left_out(experiment, stacklevel=4)
    return network


def _warn_of_what_was_left_out(experiment: Experiment, stacklevel: int) -> None:
    """`fit` prints no summary, and no row or column may be dropped in silence."""
    table = experiment.source(experiment.runs[0]).table
    for note in table.notes if table else ():
        if note.startswith(("not trained on (", "training rows with")):
            warnings.warn(note, stacklevel=stacklevel)


def _unless_all_failed(results: Results) -> Results:
    errors = [outcome.error for outcome in results.outcomes if outcome.error]
    if len(errors) == len(results.outcomes):
        raise errors[0]
    for failure in results.failure_lines():
        warnings.warn(failure, RuntimeWarning, stacklevel=3)
    return results

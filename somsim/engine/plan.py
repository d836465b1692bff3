"""The runs that a scenario stands for."""

from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from somsim.engine.outcome import COLUMNS, Run, as_text
from somsim.engine.scenario import Scenario
from somsim.engine.scoring import metric_columns
from somsim.engine.sweep import variants
from somsim.signals.seeds import repeat_seed


class _Entry(NamedTuple):
    name: str
    label: str
    plugin: Any
    swept: dict[str, Any]


def plan(scenario: Scenario) -> list[Run]:
    """List the runs of a seeded scenario, so that those which share signals come together."""
    assert scenario.seed is not None
    taken = {*COLUMNS, *metric_columns(scenario.metrics)}
    models = _entries("model", scenario.models, taken | _keys(scenario.distributions))
    distributions = _entries("distribution", scenario.distributions, taken | _keys(scenario.models))
    seeds = [repeat_seed(scenario.seed, repeat) for repeat in range(scenario.repeats)]
    unswept = dict.fromkeys(column for entry in distributions + models for column in entry.swept)
    combined = product(distributions, enumerate(seeds), models)
    return [
        Run(
            number,
            model.name,
            distribution.name,
            repeat,
            seed,
            model.plugin,
            distribution.plugin,
            model.label,
            distribution.label,
            unswept | distribution.swept | model.swept,
        )
        for number, (distribution, (repeat, seed), model) in enumerate(combined)
    ]


def _keys(named: Mapping[str, Any]) -> set[str]:
    return {key for plugin in named.values() for key in variants(plugin)[0].swept}


def _entries(role: str, named: Mapping[str, Any], taken: set[str]) -> list[_Entry]:
    entries = []
    for name, table in named.items():
        for swept, plugin in variants(table):
            values = ", ".join(f"{key}={as_text(value)}" for key, value in swept.items())
            columns = {f"{role}.{k}" if k in taken else k: v for k, v in swept.items()}
            entries.append(_Entry(name, f"{name} ({values})" if swept else name, plugin, columns))
    return entries

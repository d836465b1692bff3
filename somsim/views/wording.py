"""How views write numbers and options, and what they say around a table of results."""

import json
import math
from itertools import groupby
from typing import Any

from somsim.engine.pairings import Cell, Pairing
from somsim.engine.results import Results


def number(value: float, digits: int = 4) -> str:
    whole = value == round(value) or abs(value) >= 10 ** (digits - 1)
    return f"{value:,.0f}" if whole and abs(value) < 1e15 else f"{value:.{digits}g}"


def abbreviated(value: float) -> str:
    """Return three digits, and a letter for thousands, millions or billions."""
    value = float(f"{value:.3g}")
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if 1e12 > abs(value) >= size:
            return f"{value / size:.3g}{letter}"
    return f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def cell_text(cell: Cell) -> str:
    """A mean ends at the first digit of its spread, or at the second if the first is 1."""
    mean, spread = cell.mean, cell.spread
    if mean is None or not spread:
        return "-" if mean is None else number(mean)
    last = math.floor(math.log10(spread / 2))
    if not 1e-4 <= max(abs(mean), spread) < 1e4 * spread:
        digits = math.floor(math.log10(abs(mean) or spread)) - last + 1
        return f"{number(mean, min(max(digits, 1), 4))} ± {number(spread, 1)}"
    decimals = max(0, -last)
    return f"{mean:z,.{decimals}f} ± {spread:,.{decimals}f}"


def preamble(results: Results) -> str:
    """Say how to get these figures again, and how to read them."""
    scenario = results.scenario
    parts = [f"seed {scenario.seed}"]
    if scenario.repeats > 1:
        parts.append(f"mean ± standard deviation of {scenario.repeats:,} repeats")
    if results.swept and results.ranked_by:
        parts.append(f"ranked by {results.ranked_by}")
    return "; ".join(parts)


def by_distribution(results: Results) -> dict[str, list[Pairing]]:
    """Return the lines of each table. Those of a sweep come best first."""
    pairings = results.ranked() if results.swept else results.summary()
    groups = groupby(pairings, lambda pairing: pairing.run.distribution_name)
    return {name: list(rivals) for name, rivals in groups}


def data_lines(results: Results, pairings: list[Pairing]) -> list[str]:
    """Say what was trained on, what was scored on, and what was noticed in reading it."""
    trained = next((o for pairing in pairings for o in pairing.outcomes if o.units), None)
    if trained is None:
        return []
    source = results.experiment.source(trained.run)
    test, which = source.test(), "in the first line: " * varies(pairings)
    if source.table is None:
        size, scored = counted(source.dim, "dimension"), counted(test.count, "fresh signal")
        return [f"{which}generated in {size}, scored on {scored}"]
    size = f"{counted(source.rows.count, 'row')} of {counted(source.dim, 'column')}"
    scored = "the same rows" if test is source.rows else counted(test.count, "held-out row")
    return [f"{which}{size}, {source.scaling}, scored on {scored}", *source.table.notes]


def varies(pairings: list[Pairing]) -> bool:
    """Tell whether a sweep has made several distributions of one."""
    return len({pairing.distribution for pairing in pairings}) > 1


def metric_notes(pairings: list[Pairing]) -> list[str]:
    """Return why values are missing and how they were measured, each said once."""
    models: dict[tuple[str, str], dict[str, None]] = {}
    for pairing in pairings:
        for outcome in pairing.outcomes:
            for note in outcome.scores.notes.items():
                models.setdefault(note, {})[pairing.model] = None
    everyone = len({pairing.model for pairing in pairings})
    return [
        f"{column}{'' if len(names) == everyone else ' of ' + ', '.join(names)}: {note}"
        for (column, note), names in models.items()
    ]


def inline(value: Any) -> str:
    """Return plain data as TOML on one line."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    return f"{value:.6g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)

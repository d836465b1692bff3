"""Everything that a plugin builds on. Kernels find their tools in `somsim.kernels`."""

from somsim.arrays import Array
from somsim.errors import SomsimError, Undefined
from somsim.network.calibration import Votes
from somsim.network.grids import hex_layout, square_layout
from somsim.network.layout import Grid, Layout
from somsim.network.smoothing import Neighbourhood, smooth
from somsim.options import (
    MAX_UNITS,
    BadOption,
    Count,
    FirstAndLast,
    Fraction,
    InputPath,
    NonNegative,
    Options,
    Positive,
    Range,
    Units,
    beside_scenario,
    listed,
)
from somsim.plugin.distribution import Dataset, Distribution, Generated
from somsim.plugin.hooks import hookimpl
from somsim.plugin.metric import Metric, Tallied
from somsim.plugin.model import BatchLearner, Learner, Model, OnlineLearner
from somsim.plugin.observer import Listener, Observer
from somsim.plugin.saved import FromNetwork
from somsim.plugin.schedule import Schedule, scheduled, scheduled_steps, weighted_rate
from somsim.plugin.setup import Setup
from somsim.plugin.start import Start, starting_weights
from somsim.plugin.topology import Split, Topology
from somsim.plugin.trial import Trial
from somsim.signals.passes import Pass, Sums, match, unit_sums
from somsim.signals.reading import TableOptions, read_table
from somsim.signals.rows import Block, Rows
from somsim.signals.source import Source, TableSource
from somsim.signals.table import Table

__all__ = [
    "MAX_UNITS",
    "Array",
    "BadOption",
    "BatchLearner",
    "Block",
    "Count",
    "Dataset",
    "Distribution",
    "FirstAndLast",
    "Fraction",
    "FromNetwork",
    "Generated",
    "Grid",
    "InputPath",
    "Layout",
    "Learner",
    "Listener",
    "Metric",
    "Model",
    "Neighbourhood",
    "NonNegative",
    "Observer",
    "OnlineLearner",
    "Options",
    "Pass",
    "Positive",
    "Range",
    "Rows",
    "Schedule",
    "Setup",
    "SomsimError",
    "Source",
    "Split",
    "Start",
    "Sums",
    "Table",
    "TableOptions",
    "TableSource",
    "Tallied",
    "Topology",
    "Trial",
    "Undefined",
    "Units",
    "Votes",
    "beside_scenario",
    "hex_layout",
    "hookimpl",
    "listed",
    "match",
    "read_table",
    "scheduled",
    "scheduled_steps",
    "smooth",
    "square_layout",
    "starting_weights",
    "unit_sums",
    "weighted_rate",
]

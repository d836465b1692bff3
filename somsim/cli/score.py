"""somsim score"""

import json
from typing import Annotated

from typer import Option

from somsim.cli.arguments import (
    Data,
    DataSettings,
    Json,
    NetworkFile,
    Plugins,
    explaining_table_options,
    reading_options,
)

_METRIC = "A kind, or a table such as '{kind = \"topographic_error\", neighbours = 4}'."


@explaining_table_options()
def score(
    network: NetworkFile,
    data: Data,
    metrics: Annotated[list[str] | None, Option("--metric", metavar="KIND", help=_METRIC)] = None,
    settings: DataSettings = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Measure how well a saved network fits a table."""
    from somsim.cli.run import prepare
    from somsim.engine import scoring
    from somsim.engine.blame import under
    from somsim.engine.loading import parse_setting
    from somsim.engine.scenario import DEFAULT_METRICS
    from somsim.network.file import load_network
    from somsim.plugin import Metric, Trial
    from somsim.plugin.registry import Registry
    from somsim.signals.population import check_range
    from somsim.views.fitted import score_lines
    from somsim.views.terminal import say

    prepare(None)
    registry = Registry(plugins or ())
    with under("--metric"):
        given = [parse_setting(f"metric={text}")[-1] for text in metrics or DEFAULT_METRICS]
        chosen = [Metric.parse(metric, registry=registry) for metric in given]
    net = load_network(network)
    table = net.read(data, **reading_options(settings))
    if not metrics:
        chosen += scoring.answer_metrics(table)
    trial = Trial(net, net.rows(table), chosen, table)
    with under(str(data)):
        check_range(trial.rows.moments, table.columns)
        scored = len(trial.winners)
    scores = scoring.score(trial, chosen)
    if as_json:
        row = {"network": str(network), "data": str(data), "units": net.layout.size, "rows": scored}
        print(json.dumps([row | scores.values], indent=2))
    for line in score_lines(trial, scores):
        say(line, stderr=as_json)

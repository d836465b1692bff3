from somsim.plugin import Metric, hookimpl


class Busiest(Metric):
    """The share of the signals that the busiest unit wins."""

    kind = "example_busiest"

    def measure(self, trial):
        return trial.hits.max() / trial.hits.sum()


@hookimpl
def register_metrics():
    return [Busiest]

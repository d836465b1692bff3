"""Training a step at a time, for tests that look at a learner on the way."""

from somsim.api import fit_scenario
from somsim.engine.training import Training


def training_of(data, kind, seed=1, **options):
    scenario = fit_scenario(data, kind, seed, options)
    [distribution], [model] = scenario.distributions.values(), scenario.models.values()
    return Training(model, distribution.open(0, 1)(seed))


def trained_in_pieces(training, cuts=()):
    """Finish a training, moving its state to a new learner after each of these many signals."""
    for steps in cuts:
        training.advance(steps)
        position, state = training.state()
        training = Training(training.model, training.source)
        training.restore(position, state)
    while not training.finished:
        training.advance(10**6)
    return training.network()

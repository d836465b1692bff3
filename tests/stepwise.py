"""Training a step at a time, for tests that look at a learner on the way."""

import numpy as np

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


def islands(dim, rows=600):
    """Return rows from three cubes that lie far apart."""
    rng = np.random.default_rng(0)
    return rng.random((rows, dim)) + 6 * rng.normal(size=(3, dim))[np.arange(rows) % 3]


def as_points(weights, named):
    """Return the name of each weight in a dict that must hold the same points."""
    apart = np.linalg.norm(weights[:, None] - np.array([*named.values()]), axis=2)
    assert sorted(apart.argmin(axis=1)) == list(range(len(named)))
    assert apart.min(axis=1).max() < 1e-4
    return np.array([*named])[apart.argmin(axis=1)]

import numpy as np
import pytest
from pydantic import field_validator
from running import built_ins

from somsim.plugin import (
    BatchLearner,
    Block,
    Generated,
    Layout,
    Metric,
    Model,
    Observer,
    OnlineLearner,
    Pass,
    Topology,
)
from somsim.plugin.hooks import ROLES
from somsim.plugin.registry import installed
from somsim.testing import ContractError, check

BUILT_INS = {f"{role}:{kind}": plugin for role in ROLES for kind, plugin in built_ins(role).items()}


def options_to_try(scenarios):
    """Required options, and modes with code of their own. Other kinds run on their defaults."""
    return {
        "model:kfm": [{"epochs": 5}, {"signals": 2000}],
        "model:splitting": [{"interval": 2}, {"interval": 2, "direction": "variance", "batch": 50}],
        # These two need a network that fits the data; test_matrix.py holds them to the laws.
        "model:continued": [],
        "distribution:new_rows": [],
        "model:gng": [{}, {"utility": 3}],
        "topology:graph": [{"edges": [[0, 1], [1, 2]]}],
        "distribution:file": [{"path": scenarios / "wine.csv", "holdout": 0.2}],
        "distribution:picture": [{"path": scenarios / "camera.png"}],
        "distribution:image_blocks": [{"path": scenarios / "camera.png", "block": 16}],
        "distribution:tsplib": [{"path": scenarios / "cities.tsp"}],
        "model:neural_gas": [{"signals": 2000}],
        "model:growing_grid": [{"units": 20}],
        "model:tour_ring": [{"epochs": 3, "units_per_city": 0.1}],
        "model:tour_gcs": [{"epochs": 3, "units_per_city": 0.1}],
        "metric:trustworthiness": [{"exact_rows": 50}],
        "metric:neighbourhood_preservation": [{"exact_rows": 50}],
        "metric:kruskal_shepard_error": [{"exact_rows": 50}],
    }


@pytest.mark.parametrize("name", BUILT_INS)
def test_every_built_in_keeps_the_contract(name, scenarios):
    for options in options_to_try(scenarios).get(name, [{}]):
        check(BUILT_INS[name], **options)


def test_no_built_in_failed_to_load():
    assert "somsim" not in installed().failures
    assert {"model:kfm", "metric:dead_units", "topology:hex", "distribution:ring"} <= {*BUILT_INS}


class Mean(OnlineLearner):
    """A sound learner of one unit, which each case below breaks in one way."""

    cuttable = True

    def __init__(self, setup):
        self.weights, self.length = setup.sample(1), 1200

    def learn(self, block):
        for signal in block.signals:
            self.weights += 0.01 * np.where(signal == signal, signal - self.weights, 0)


class Unseeded(Mean):
    def __init__(self, setup):
        super().__init__(setup)
        self.weights += np.random.default_rng().random()


class PerBlock(Mean):
    def learn(self, block):
        self.weights = self.weights + 1


class Secretive(Mean):
    cuttable, _blocks = False, 0

    def learn(self, block):
        self._blocks += 1
        self.weights += self._blocks


class Sharing(Mean):
    cuttable = False

    def __init__(self, setup):
        super().__init__(setup)
        Sharing.blocks = 0

    def learn(self, block):
        Sharing.blocks += 1
        self.weights += Sharing.blocks


class Shy(Mean):
    def status(self):
        self.weights += 1
        return {}


class Unsavable(Mean):
    def learn(self, block):
        self.seen = {1, 2}


class Scribbling(Mean):
    def learn(self, block):
        block.signals[0] = 0


class BlindToGaps(Mean):
    def learn(self, block):
        for signal in block.signals:
            self.weights += 0.01 * (signal - self.weights)


class ZeroForGaps(Mean):
    def learn(self, block):
        super().learn(Block(np.nan_to_num(block.signals)))


class ByThreads(Mean):
    def __init__(self, setup):
        super().__init__(setup)
        self.weights += setup.rows.threads


class BySpread(Mean):
    def __init__(self, setup):
        super().__init__(setup)
        self.weights += 1e-9 / setup.rows.moments.variance


class Misfit(Mean):
    layout = Layout(2)


class Unwritable(Mean):
    def outputs(self):
        return {"weights": self.weights}


class Pickling(Mean):
    def arrays(self):
        return {"sets": np.array([{1}])}


class Impatient(BatchLearner):
    def __init__(self, setup):
        self.weights, self.length, self.asked = setup.sample(1), 3, 0

    def ask(self):
        self.asked += 1
        return Pass(self.weights) if self.asked < 4 else None

    def learn(self, sums):
        self.weights = self.weights + 1


def model_of(learner):
    class Sample(Model):
        """A model."""

        kind = "sample"

        def build(self, setup):
            return learner(setup)

    return Sample


def test_the_sound_model_passes():
    check(model_of(Mean))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("learner", "advice"),
    [
        (Unseeded, "two results for one seed.*setup.rng"),
        (PerBlock, "cuttable"),
        (Secretive, "stopped and resumed.*starts with _"),
        (Sharing, "disturbed by another run"),
        (Shy, "looked at"),
        (Impatient, "looked at.*`ask`"),
        (Unsavable, "'seen' is a set"),
        (Scribbling, "copy them"),
        (BlindToGaps, "rows with gaps.*NaN"),
        (ZeroForGaps, "reads gaps as 0"),
        (ByThreads, "number of threads"),
        (BySpread, "constant column"),
        (Misfit, "1 weights but a layout of 2"),
        (Unwritable, "output 'weights'"),
        (Pickling, "network is saved"),
        (lambda setup: None, "must return an OnlineLearner"),
    ],
)
def test_a_broken_model_is_told_what_to_mend(learner, advice):
    with pytest.raises(ContractError, match=f"^the model 'sample' .*{advice}"):
        check(model_of(learner))


def fresh():
    return np.random.default_rng()


def _sort_errors(self, trial):
    trial.errors.sort()
    return 0.0


def _nudge(self, run, training):
    training.model.__dict__["rate"] = (1.0, 1.0)
    training.advance(1)
    training.step += 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("base", "method", "body", "advice"),
    [
        (Metric, "measure", lambda _, trial: trial.signals.mean(), "nan on rows with gaps"),
        (Metric, "measure", lambda _, trial: trial.layout.edges.max(), "without edges.*Undefined"),
        (Metric, "measure", lambda _, trial: fresh().random(), "two values.*trial.rng"),
        (Metric, "measure", lambda _, trial: trial.hits, "no finite number"),
        (Metric, "measure", _sort_errors, "other metrics share"),
        (Generated, "draw", lambda _, rng, n: fresh().random((n, 2)), "other signals"),
        (Generated, "draw", lambda _, rng, n: rng.random((5, 2)), "must draw 1 finite"),
        (Generated, "draw", lambda _, rng, n: rng.random((n, 1 + n % 2)), "number of columns"),
        (
            Topology,
            "layout",
            lambda _: Layout(99, fresh().integers(99, size=(9, 2))),
            "two layouts",
        ),
        (Topology, "layout", lambda _: Layout(2, [[0, 2]]), "unit outside"),
        (Topology, "layout", lambda _: [[0, 1]], "must return a `Layout`"),
        (Observer, "progressed", _nudge, "changes the results"),
        (Observer, "finished", lambda _, outcome: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_broken_plugin_of_another_role_is_told_what_to_mend(base, method, body, advice):
    members = {"kind": "sample", "__doc__": "Broken.", "__module__": __name__, method: body}
    with pytest.raises(ContractError, match=f"^the {base.role} 'sample' .*{advice}"):
        check(type("Broken", (base,), members))


class Quiet(Observer):
    """Does nothing."""

    kind = "quiet"


class Unexplained(Quiet):
    """Has a bare option."""

    size: int = 1


class Doubling(Quiet):
    """Changes its option each time that it is read."""

    size: int
    """A size."""

    @field_validator("size")
    @classmethod
    def _doubled(cls, size):
        return 2 * size


def test_options_must_be_explained_and_survive_saving():
    check(Quiet())
    with pytest.raises(ContractError, match="does not explain size"):
        check(Unexplained)
    with pytest.raises(ContractError, match=r"size: is required.*Give `check` the options"):
        check(Doubling)
    with pytest.raises(ContractError, match=r"comes back as .*'size': 4"):
        check(Doubling, size=1)
    with pytest.raises(ContractError, match="must subclass Model"):
        check(Mean)

"""scikit-learn estimators. Each builds a scenario and runs the one engine."""

import numbers
from typing import Any, ClassVar, Self

import numpy as np

from somsim import api
from somsim.arrays import Array
from somsim.kernels.threads import thread_count
from somsim.network.distances import squared_distances

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("somsim.sklearn needs scikit-learn 1.6 or later. Install it.") from error

__all__ = ["GCS", "LBG", "SOM"]

# `partial_fit` never learns more slowly than this, so that it can follow data that drifts.
_LEAST_RATE = 0.005
_FLOATS = [np.float64, np.float32]


class _Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer with `predict`. It is no clusterer, since a unit may win no row."""

    _kind: ClassVar[str]
    random_state: Any
    n_jobs: int | None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train a new network on `X`, which is used as it is. NaN is a gap."""
        X = self._checked(X, reset=True)
        self.network_ = api.fit(X, self._kind, self._seed(), self._threads(), **self._options())
        self.n_samples_seen_ = len(X)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Train on one more batch. The first is treated as by `fit`, and settles the size.

        Each later batch is presented once, at a rate that keeps a unit near the mean of all the
        rows that it has won.
        """
        if not hasattr(self, "network_"):
            return self.fit(X)
        X, net, seen = self._checked(X), self.network_, self.n_samples_seen_
        units = net.layout.size
        rate = np.clip([units / (units + seen), units / (units + seen + len(X))], _LEAST_RATE, 1)
        seed = (net.seed + 1) % 2**63  # type: ignore[operator]
        self.network_ = net.continued(X, seed, self._threads(), epochs=1, rate=rate)
        self.n_samples_seen_ += len(X)
        return self

    def predict(self, X: Any) -> Array:
        """Return the nearest unit for each row, or -1 for a row with no values."""
        X = self._checked(X)
        return self.network_.winners(X, self._threads())

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        return self.fit(X).predict(X)

    def transform(self, X: Any) -> Array:
        """Return the distance from each row to each unit. Gaps are skipped."""
        X = self._checked(X)
        squared = squared_distances(X, self.network_.weights, self._threads())
        return np.sqrt(squared, out=squared).astype(X.dtype, copy=False)

    def score(self, X: Any, y: Any = None) -> float:
        """Return minus the quantization error, so that higher is better."""
        X = self._checked(X)
        return -self.network_.measure("quantization_error", X)

    @property
    def cluster_centers_(self) -> Array:
        """The weight of each unit."""
        return self.network_.weights

    @property
    def _n_features_out(self) -> int:
        return self.network_.layout.size

    def _checked(self, X: Any, reset: bool = False) -> Array:
        if not reset:
            if self._is_plain(X):
                return X
            check_is_fitted(self)
        return validate_data(self, X, reset=reset, dtype=_FLOATS, ensure_all_finite="allow-nan")

    def _is_plain(self, X: Any) -> bool:
        """Tell whether `X` needs none of scikit-learn's checks, which cost more than one search."""
        if not hasattr(self, "network_") or hasattr(self, "feature_names_in_"):
            return False
        is_floats = type(X) is np.ndarray and X.size > 0 and X.dtype in _FLOATS
        return is_floats and X.shape[1:] == (self.n_features_in_,) and not np.isinf(X).any()

    def _options(self) -> dict[str, Any]:
        given = self.get_params(deep=False).items()
        return {k: v for k, v in given if v is not None and k not in ("random_state", "n_jobs")}

    def _seed(self) -> int:
        if isinstance(self.random_state, numbers.Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(10**9))

    def _threads(self) -> int:
        from joblib import effective_n_jobs

        return thread_count(None if self.n_jobs is None else effective_n_jobs(self.n_jobs))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class SOM(_Estimator):
    """Kohonen's self-organizing map.

    Parameters
    ----------
    shape : (rows, columns), optional
        Unset, about 5 sqrt(samples) units.
    topology : str or dict, default="lattice"
        A kind such as "hex" or "torus", or a dict with a kind and its options.
    mode, epochs, signals, neighbourhood, sigma, rate, schedule, init
        The options of the model `kfm`. None leaves one at its default.
    random_state : int, RandomState or None
        An int is the seed, as in `somsim.fit`.
    n_jobs : int, optional
        The number of threads. Unset, all cores. It does not change the result.

    Attributes
    ----------
    network_ : somsim.Network
    cluster_centers_ : ndarray of shape (units, features)

    Examples
    --------
    >>> SOM((1, 2), sigma=0).fit([[0.0], [1.0], [8.0], [9.0]]).cluster_centers_.tolist()
    [[0.5], [8.5]]
    """

    _kind = "kfm"

    def __init__(
        self,
        shape: Any = None,
        *,
        topology: Any = "lattice",
        mode: str | None = None,
        epochs: int | None = None,
        signals: int | None = None,
        neighbourhood: str | None = None,
        sigma: Any = None,
        rate: Any = None,
        schedule: str | None = None,
        init: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.shape, self.topology, self.mode = shape, topology, mode
        self.epochs, self.signals, self.neighbourhood = epochs, signals, neighbourhood
        self.sigma, self.rate, self.schedule, self.init = sigma, rate, schedule, init
        self.random_state, self.n_jobs = random_state, n_jobs

    def _options(self) -> dict[str, Any]:
        options = super()._options()
        if "shape" in options:
            given = options.get("topology", "lattice")
            topology = given if isinstance(given, dict) else {"kind": given}
            options["topology"] = topology | {"shape": options.pop("shape")}
        return options


class GCS(_Estimator):
    """Fritzke's Growing Cell Structures.

    Parameters
    ----------
    units, k, resource, removal, signals, interval, winner_rate, neighbour_rate
        The options of the model `gcs`. None leaves one at its default.
    random_state, n_jobs
        As in `SOM`, whose attributes it has too.
    """

    _kind = "gcs"

    def __init__(
        self,
        units: int | None = None,
        *,
        k: int | None = None,
        resource: str | None = None,
        removal: float | None = None,
        signals: int | None = None,
        interval: int | None = None,
        winner_rate: float | None = None,
        neighbour_rate: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.units, self.k, self.resource, self.removal = units, k, resource, removal
        self.signals, self.interval = signals, interval
        self.winner_rate, self.neighbour_rate = winner_rate, neighbour_rate
        self.random_state, self.n_jobs = random_state, n_jobs


class LBG(_Estimator):
    """The Linde-Buzo-Gray vector quantiser: k-means, grown by splitting.

    Parameters
    ----------
    units, growth, direction, relocations, tolerance
        The options of the model `lbg`. None leaves one at its default.
    random_state, n_jobs
        As in `SOM`, whose attributes it has too.
    """

    _kind = "lbg"

    def __init__(
        self,
        units: int | None = None,
        *,
        growth: str | None = None,
        direction: str | None = None,
        relocations: int | None = None,
        tolerance: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.units, self.growth, self.direction = units, growth, direction
        self.relocations, self.tolerance = relocations, tolerance
        self.random_state, self.n_jobs = random_state, n_jobs

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import somsim
from somsim.sklearn import GCS, LBG, SOM

BLOBS = make_blobs(4000, 4, centers=8, random_state=0)[0]
sized = pytest.mark.parametrize(
    "estimator", [SOM((5, 6)), GCS(30), LBG(30)], ids=lambda e: type(e).__name__
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [SOM, GCS, LBG])
def test_estimators_pass_scikit_learns_checks_with_their_defaults(estimator):
    check_estimator(estimator())


@pytest.mark.parametrize(
    ("estimator", "kind", "options"),
    [
        (SOM((3, 4), topology="hex"), "kfm", {"topology": {"kind": "hex", "shape": [3, 4]}}),
        (GCS(12, resource="error"), "gcs", {"units": 12, "resource": "error"}),
        (LBG(12), "lbg", {"units": 12}),
    ],
)
def test_an_estimator_trains_the_network_that_fit_does(estimator, kind, options):
    fitted = estimator.set_params(random_state=7).fit(BLOBS)
    assert np.array_equal(fitted.cluster_centers_, somsim.fit(BLOBS, kind, 7, **options).weights)


def test_transform_predict_and_score_agree_with_plain_distances():
    som = SOM((3, 3), epochs=5).fit(BLOBS)
    distances = cdist(BLOBS, som.cluster_centers_)
    assert np.allclose(som.transform(BLOBS), distances)
    assert np.array_equal(som.predict(BLOBS), distances.argmin(axis=1))
    assert som.score(BLOBS) == pytest.approx(-distances.min(axis=1).mean())
    gapped = som.transform([[np.nan, *BLOBS[0, 1:]], [np.nan] * 4])
    assert np.allclose(gapped[0], cdist(BLOBS[:1, 1:], som.cluster_centers_[:, 1:]))
    assert np.isnan(gapped[1]).all()


@sized
def test_partial_fit_over_small_batches_comes_near_one_fit_of_all(estimator):
    whole = -estimator.set_params(random_state=0).fit(BLOBS).score(BLOBS)
    streamed = type(estimator)(**estimator.get_params()).partial_fit(BLOBS[:100])
    after_one = -streamed.score(BLOBS)
    for batch in np.array_split(BLOBS[100:], 39):
        streamed.partial_fit(batch)
    assert streamed.n_samples_seen_ == len(BLOBS)
    assert -streamed.score(BLOBS) < min(after_one, 1.05 * whole)


def test_a_late_batch_of_one_row_moves_no_unit_far():
    lbg = LBG(8, random_state=0).fit(BLOBS)
    before = lbg.cluster_centers_
    moved = np.abs(lbg.partial_fit(BLOBS[:1]).cluster_centers_ - before).max(axis=1)
    assert np.count_nonzero(moved > 1e-4) == 1
    assert moved.max() < 0.05


def test_a_map_feeds_a_classifier_in_a_pipeline():
    pipeline = make_pipeline(
        StandardScaler(), SOM((3, 3), epochs=20), LogisticRegression(max_iter=1000)
    )
    assert cross_val_score(pipeline, *load_wine(return_X_y=True), cv=3).mean() > 0.9


def test_a_grid_search_prefers_the_codebook_that_fits_unseen_rows_best():
    search = GridSearchCV(LBG(random_state=0), {"units": [2, 8, 4]}, cv=2).fit(BLOBS)
    assert search.best_params_ == {"units": 8}


def test_a_frame_in_can_give_a_frame_out_with_a_column_for_each_unit():
    frame = pd.DataFrame(BLOBS[:50], columns=list("abcd"))
    lbg = LBG(2).set_output(transform="pandas").fit(frame)
    assert list(lbg.transform(frame)) == ["lbg0", "lbg1"]
    with pytest.raises(ValueError, match="feature names"):
        lbg.predict(frame[list("dcba")])

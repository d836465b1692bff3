"""LBG.

`somsim.fit(blocks, "lbg")` with its defaults, on the 4 x 4 blocks of photographs. faiss starts with
k-means++ and makes 25 passes over all rows. The first two cases time faiss, whose codebook is the
worse one, and the next two scikit-learn, whose quality is the aim. Quality is the squared error
for a pixel.
"""

from functools import partial

from harness import Case
from workloads import image_blocks, size_of, squared_error

import somsim


def ours(blocks, units):
    return somsim.fit(blocks, "lbg", units=units, seed=0).weights


def with_faiss(blocks, units):
    import faiss

    start = {"init_method": faiss.ClusteringInitMethod_KMEANS_PLUS_PLUS}
    means = faiss.Kmeans(16, units, niter=25, max_points_per_centroid=len(blocks), seed=0, **start)
    means.train(blocks)
    return means.centroids


def with_sklearn(blocks, units):
    from sklearn.cluster import KMeans

    return KMeans(units, n_init=1, random_state=0).fit(blocks).cluster_centers_


def with_bkmeans(blocks, units):
    from bkmeans import BKMeans

    return BKMeans(n_clusters=units, random_state=0).fit(blocks).cluster_centers_


def lbg(blocks, units, name, peer, target):
    return Case(
        f"{size_of(blocks)}, {units:,} units",
        partial(ours, blocks, units),
        {name: partial(peer, blocks, units)},
        target,
        quality=lambda weights: squared_error(blocks, weights) / 16,
    )


def cases():
    for units in (256, 1024):
        yield lbg(image_blocks(), units, "faiss", with_faiss, 2)
    for units in (256, 1024):
        yield lbg(image_blocks(), units, "scikit-learn", with_sklearn, None)
    yield lbg(image_blocks(("camera",)), 256, "bkmeans", with_bkmeans, 10)

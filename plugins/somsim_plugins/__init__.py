"""The built-in plugins. They register through the same entry point and hooks as any other."""

from collections.abc import Iterable

from somsim.plugin import Distribution, Metric, Model, Topology, hookimpl


@hookimpl
def register_models() -> Iterable[type[Model]]:
    from somsim_plugins.models import (
        continued,
        gcs,
        gng,
        growing_grid,
        kfm,
        lbg,
        neural_gas,
        splitting,
        supervised_gcs,
    )
    from somsim_plugins.salesman import models

    yield from (kfm.KFM, continued.Continued)
    yield from (gcs.GCS, gcs.GCS1, gcs.GCS2, supervised_gcs.SupervisedGCS, gng.GNG)
    yield lbg.LBG
    yield splitting.Splitting
    yield from (neural_gas.NeuralGas, growing_grid.GrowingGrid)
    yield from (models.TourRing, models.TourGCS)


@hookimpl
def register_topologies() -> Iterable[type[Topology]]:
    from somsim_plugins.topologies import graph, hexagonal, hypercube, lattices

    yield from (lattices.Chain, lattices.Ring, lattices.Lattice, lattices.Cylinder, lattices.Torus)
    yield from (hexagonal.Hex, hypercube.Hypercube, graph.Graph)


@hookimpl
def register_distributions() -> Iterable[type[Distribution]]:
    from somsim_plugins.distributions import (
        boxes,
        file,
        fritzke,
        gaussians,
        moving,
        new_rows,
        picture,
        shapes,
    )
    from somsim_plugins.image_coding import ImageBlocks
    from somsim_plugins.salesman.cities import Tsplib

    yield from (file.File, boxes.Uniform, boxes.Boxes, gaussians.Gaussians)
    yield from (shapes.Ring, shapes.Spirals, shapes.Sphere, shapes.SwissRoll, picture.Picture)
    yield from (moving.Drifting, moving.Jumping, new_rows.NewRows)
    yield from (fritzke.FritzkeA, fritzke.FritzkeB, fritzke.FritzkeC)
    yield from (ImageBlocks, Tsplib)


@hookimpl
def register_metrics() -> Iterable[type[Metric]]:
    from somsim_plugins.image_coding import PSNR, NoisyPSNR
    from somsim_plugins.metrics import (
        damage,
        distortion,
        edges,
        hits,
        labels,
        order,
        paths,
        quantization,
        row_pairs,
        topographic_error,
        tree_search,
    )
    from somsim_plugins.salesman.cities import TourExcess, TourLength

    yield quantization.QuantizationError
    yield quantization.MeanSquaredError
    yield quantization.ExplainedVariance
    yield topographic_error.TopographicError
    yield from (hits.DeadUnits, hits.DistributionError, edges.MeanEdgeLength, edges.Components)
    yield from (order.TopographicProduct, order.GlobalOrder)
    yield from (damage.ErrorAfterLoss, damage.ChannelDistortion)
    yield tree_search.TreeSearchError
    yield from (row_pairs.Trustworthiness, row_pairs.NeighbourhoodPreservation)
    yield from (row_pairs.KruskalShepardError, paths.CombinedError, paths.TopographicFunction)
    yield from (distortion.Distortion, hits.HitEntropy)
    yield from (PSNR, NoisyPSNR, TourLength, TourExcess)
    yield from (labels.Purity, labels.Accuracy, labels.PredictionError)

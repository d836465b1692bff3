"""Quantization error against topographic error, for somsim and MiniSom.

    python tests/benchmarks/tradeoff.py

It prints the table of docs/migrating.md and draws its curves. Both tools get the same standardised
rows and the same lattice, and both are measured here, by plain numpy.
"""

from importlib.metadata import version
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from minisom import MiniSom
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.preprocessing import scale

import somsim

PICTURE = Path(__file__).parents[2] / "docs/images/tradeoff.png"
SHIPPED = ["iris", "wine", "breast_cancer", "diabetes", "digits"]
STARTS = ["default", "random", "pca"]
SEEDS = range(100, 103)
LAST_WIDTHS = [0.3, 0.35, 0.4, 0.435, 0.5, 0.6, 0.7, 0.85]
SIGMAS = [1.0, 1.25, 1.5, 1.75, 2.0, 2.5]


def other_tables():
    """Tables that played no part in choosing somsim's defaults."""
    rng = np.random.default_rng(7)
    pixels = datasets.load_sample_image("china.jpg").reshape(-1, 3)
    yield "photograph's pixels", rng.choice(pixels, 2000).astype(float)
    yield "Swiss roll", datasets.make_swiss_roll(800, noise=0.3, random_state=7)[0]
    yield "six blobs", datasets.make_blobs(250, 10, centers=6, random_state=7)[0]
    yield "low rank", datasets.make_low_rank_matrix(400, 40, effective_rank=4, random_state=7)
    yield "heavy tails", rng.standard_t(3, (200, 5)) @ rng.normal(size=(5, 5))


def errors(rows, weights, shape):
    """Return the quantization error, and the topographic error with 8 neighbours."""
    distances = cdist(rows, weights)
    places = np.stack(np.divmod(np.argsort(distances, axis=1)[:, :2], shape[1]))
    return distances.min(axis=1).mean(), (np.abs(np.diff(places)).max(axis=0) > 1).mean()


def minisom(rows, shape, sigma, start, seed):
    som = MiniSom(*shape, rows.shape[1], sigma=sigma, random_seed=seed)
    if start != "default":
        getattr(som, f"{start}_weights_init")(rows)
    som.train(rows, 10_000, random_order=True)
    return errors(rows, som.get_weights().reshape(-1, rows.shape[1]), shape)


def compare(name, rows):
    """Print a line of the table, and return the network with both tools' errors."""
    net = somsim.fit(rows)
    shape = net.layout.grid.shape
    ours = errors(rows, net.weights, shape)
    runs = np.array([minisom(rows, shape, 1.5, start, seed) for start in STARTS for seed in SEEDS])
    theirs, wins = runs.mean(axis=0), (ours[0] < runs[:, 0]) & (ours[1] <= runs[:, 1] + 0.02)
    print(
        f"| {name} | {shape[0]} x {shape[1]} | {ours[0]:.3f} | {theirs[0]:.3f} | {ours[1]:.3f} "
        f"| {theirs[1]:.3f} | {wins.sum()} of {len(runs)} |",
        flush=True,
    )
    return net, ours, theirs


def draw(axes, name, rows):
    net, ours, theirs = compare(name, rows)
    shape, first = net.layout.grid.shape, net.model["sigma"][0]
    our_curve = [
        errors(rows, somsim.fit(rows, sigma=[first, last]).weights, shape) for last in LAST_WIDTHS
    ]
    their_curve = [
        theirs
        if sigma == 1.5
        else np.mean([minisom(rows, shape, sigma, start, SEEDS[0]) for start in STARTS], axis=0)
        for sigma in SIGMAS
    ]
    for label, curve, point, colour in (
        ("MiniSom, sigma 1 to 2.5", their_curve, theirs, "#D55E00"),
        ("somsim, last sigma 0.3 to 0.85", our_curve, ours, "#0072B2"),
    ):
        axes.plot(*np.transpose(curve), ".-", color=colour, label=label)
        axes.plot(*point, "o", color=colour, markersize=10, fillstyle="none")
    axes.set(title=name, xlabel="quantization error", ylabel="topographic error", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)


def main():
    print(f"MiniSom {version('minisom')}\n")
    print("| Table | Map | QE somsim | QE MiniSom | TE somsim | TE MiniSom | Runs beaten |")
    print("|---|---|---|---|---|---|---|")
    figure = Figure(figsize=(10, 6), layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    for axes, name in zip(panels, SHIPPED, strict=True):
        draw(axes, name, scale(getattr(datasets, f"load_{name}")().data))
    key.axis("off")
    title = "Lower and further left is better.\nRings: sigma 1.5, and somsim's default."
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False, title=title)
    figure.savefig(PICTURE, dpi=90)
    for name, rows in other_tables():
        compare(name, scale(rows))


if __name__ == "__main__":
    main()

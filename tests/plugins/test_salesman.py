import json
import math
from pathlib import Path

import numpy as np
import pytest

import somsim
from somsim.plugin import Distribution

OPTIMA = {"berlin52": 7542, "eil51": 426, "pcb442": 50778, "att48": 10628, "ulysses16": 6859}
SQUARE = """NAME: square
TYPE: TSP
DIMENSION: 4
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 10.2 10.2
3 0 10.2
4 1.02e1 0
EOF
"""


def instance(reference, name):
    folder = reference / "tsplib"
    return {
        "kind": "tsplib",
        "path": folder / f"{name}.tsp",
        "best_tour": folder / f"{name}.opt.tour",
    }


def solved(tmp_path, text, model="tour_ring"):
    (tmp_path / "c.tsp").write_bytes(text if isinstance(text, bytes) else text.encode())
    cities = {"kind": "tsplib", "path": tmp_path / "c.tsp"}
    scenario = {"distributions": {"a": cities}, "models": {"a": model}}
    return somsim.run(scenario | {"seed": 1, "metrics": "tour_length"}).rows[0]["tour_length"]


@pytest.mark.parametrize("name", OPTIMA)
def test_an_optimal_tour_measures_exactly_as_listed(reference, name):
    cities = Distribution.parse(instance(reference, name)).read()
    assert cities.length(cities.best_tour) == OPTIMA[name]


@pytest.mark.parametrize("model", ["tour_ring", "tour_gcs"])
def test_the_best_of_ten_tours_is_on_average_within_six_percent(reference, model):
    instances = {name: instance(reference, name) for name in ("berlin52", "eil51", "pcb442")}
    scenario = {"seed": 1, "repeats": 10, "metrics": "tour_excess", "history": {"points": 0}}
    rows = somsim.run(scenario | {"distributions": instances, "models": {"a": model}}).rows
    best = np.reshape([row["tour_excess"] for row in rows], (3, 10)).min(axis=1)
    assert best.min() >= 0 and best.mean() < 0.06


def test_an_instance_without_coordinates_is_refused(reference, cli, scenarios):
    path = f"distributions.cities.path='{reference / 'tsplib/gr17.tsp'}'"
    ended = cli("run", scenarios / "salesman.toml", "--set", path)
    assert ended.status == 2 and "gr17.tsp lists distances" in ended.err


def test_the_scenario_writes_valid_tours_of_the_reported_length(cli, scenarios):
    ended = cli("run", scenarios / "salesman.toml", "--set", "repeats=1", "--json", "--out", "o")
    places = np.loadtxt(scenarios / "cities.tsp", skiprows=6, max_rows=100)[:, 1:]
    rows = json.loads(ended.out)
    assert len(rows) == 2
    for row in rows:
        outputs = Path("o", row["network"]).with_name("outputs")
        tour = np.loadtxt(outputs / "tour.csv", delimiter=",", skiprows=1)[:, 0].astype(int) - 1
        legs = [round(math.dist(places[tour[i - 1]], places[tour[i]])) for i in range(100)]
        assert sorted(tour) == list(range(100))
        assert 7892 <= sum(legs) == row["tour_length"] < 1.15 * 7892
        again = {"path": scenarios / "cities.tsp", "best_tour": outputs / "tour.tour"}
        assert (Distribution.parse({"kind": "tsplib", **again}).read().best_tour == tour).all()


@pytest.mark.parametrize(
    ("text", "length"),
    [
        (SQUARE, 40),
        (SQUARE.replace("EUC_2D", "CEIL_2D"), 44),
        (SQUARE.replace(": ", " : ").replace("\n", " \r\n\r\n").encode("utf-16"), 40),
        (SQUARE.replace(" ", "\t").replace("EOF\n", "").encode("utf-8-sig"), 40),
        (SQUARE.replace("DIMENSION: 4", "DIMENSION: 5").replace("EOF", "5 0 0"), 40),
        (SQUARE.replace("DIMENSION: 4", "DIMENSION: 1").partition("2 10.2")[0], 0),
    ],
    ids=["plain", "rounded up", "UTF-16", "tabs", "a city twice", "one city"],
)
def test_a_square_is_toured_round_its_edge_however_it_is_saved(tmp_path, text, length):
    assert solved(tmp_path, text) == length


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4 1.02e1 0\nEOF\n", "", "3 cities, but its DIMENSION is 4"),
        ("3 0 10.2", "3 0 10,2", "line 8: expected a city's number"),
        ("3 0 10.2", "3 0 nan", "line 8: expected a city's number"),
        ("3 0 10.2", "2 0 10.2", "line 8: there is already a city 2"),
        ("EUC_2D", "XRAY1", "XRAY1. It must be one of"),
        ("EUC_2D", "EXPLICIT", "lists distances"),
        ("TYPE: TSP", "TYPE: CVRP", "TYPE CVRP"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "cannot obey"),
        (SQUARE, "", "no EDGE_WEIGHT_TYPE"),
    ],
)
def test_a_faulty_instance_is_refused_with_the_cause(tmp_path, old, new, message):
    with pytest.raises(somsim.SomsimError, match=message):
        solved(tmp_path, SQUARE.replace(old, new))


def test_cities_that_share_a_winner_are_ordered_along_the_ring(tmp_path):
    angles = np.random.default_rng(0).permutation(40) * 2 * np.pi / 40
    lines = [f"{i + 1} {1000 * np.cos(a)} {1000 * np.sin(a)}" for i, a in enumerate(angles)]
    text = "\n".join(["EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION", *lines])
    few = {"kind": "kfm", "topology": {"kind": "ring", "shape": 8}}
    assert solved(tmp_path, text, few) == 40 * round(2000 * math.sin(math.pi / 40))
    assert solved(tmp_path, text, "kfm") is None

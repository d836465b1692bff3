import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import somsim
from somsim import SomsimError
from somsim.signals.reading import Wanted, read_matching

ROWS = 12
X, Y = np.random.default_rng(0).normal(size=(2, ROWS))


@pytest.fixture
def saved(tmp_path):
    def saved(header=True, **columns):
        pl.DataFrame(columns).write_csv(tmp_path / "t.csv", include_header=header)
        return tmp_path / "t.csv"

    return saved


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", range(1, ROWS + 1)),
        ("customer", range(1001, 1001 + ROWS)),
        ("ID", [7, 3, 99] * 4),
        ("CustomerID", range(500, 0, -42)),
        ("store_id", [f"s{n}" for n in range(ROWS)]),
        ("No.", range(2, 26, 2)),
        ("Customer No", range(900, 400, -42)),
        ("Kundennr.", range(900, 400, -42)),
        ("customerid", range(900, 400, -42)),
    ],
)
def test_an_id_or_a_row_counter_names_the_rows_unless_it_is_asked_for(saved, name, cells):
    path = saved(**{name: list(cells)}, x=X)
    table = somsim.read(path)
    assert (table.columns, table.roles) == (["x"], {"id": name})
    assert list(table.ids) == [str(cell) for cell in cells]
    assert name in table.notes[0]
    if name != "store_id":
        assert somsim.read(path, columns=[name, "x"]).values[:, 0].tolist() == list(cells)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("acid", [7, 3, 99] * 4),
        ("ID", X),
        ("NO", [7, 3, 99] * 4),
        ("age", range(20, 80, 5)),
        ("lines of code", range(900, 400, -42)),
        ("lipid", range(900, 400, -42)),
        ("child number", [1, 2, 2] * 4),
    ],
)
def test_a_measurement_is_not_taken_for_an_id(saved, name, cells):
    assert somsim.read(saved(**{name: list(cells)}, x=X)).columns == [name, "x"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ZIP code", [94110, 10001] * 6),
        ("phone", [5550123, 5550177] * 6),
        ("day", [20240131, 19991201] * 6),
    ],
)
def test_a_code_or_a_date_in_digits_is_carried(saved, name, cells):
    table = somsim.read(saved(**{name: cells}, x=X))
    assert (table.columns, list(table.carried)) == (["x"], [name])


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_has_the_winners_of_its_values_however_it_holds_them(library):
    net = somsim.fit(library.DataFrame({"x": X, "y": Y}), epochs=2)
    expected = ((np.c_[X, Y][:, None] - net.weights) ** 2).sum(axis=2).argmin(axis=1)
    for columns in (
        {"x": X, "y": Y},
        {"y": Y, "t": ["a"] * ROWS, "x": X},
        {"Y": Y, "x": list(map(str, X))},
    ):
        assert_array_equal(net.winners(library.DataFrame(columns)), expected)
    with pytest.raises(SomsimError, match=r"row 1, column 'y'.*infinite"):
        net.winners(library.DataFrame({"x": [1.0], "y": [np.inf]}))


def test_text_dates_codes_and_empty_columns_are_carried_and_named(saved):
    others = {
        "town": ["Ulm", "7", "Linz"] * 4,
        "day": [datetime.date(2024, 1, 31)] * ROWS,
        "order_date": [20240131] * ROWS,
        "zip": ["02134", "90210"] * 6,
        "nothing": [None] * ROWS,
    }
    table = somsim.read(saved(x=X, member=[True, False] * 6, **others))
    assert table.columns == ["x", "member"]
    assert table.values[:2, 1].tolist() == [1, 0]
    assert list(table.carried) == list(others)
    assert table.carried["zip"][0] == "02134"
    assert all(repr(name) in str(table.notes) for name in others)


def test_columns_play_the_parts_that_they_are_given(saved):
    path = saved(x=X, y=Y, Kind=["01", "1", " 01", "NA"] * 3, n=[1, 2] * 6, price=X * 2, z=Y)
    table = somsim.read(path, label="kind", row_weights="n", target="price", ignore="z")
    assert table.columns == ["x", "y"]
    assert table.labels[:4].tolist() == ["01", "1", "01", ""]
    assert table.classes[0].tolist() == ["01", "1"]
    assert table.classes[1][:4].tolist() == [0, 1, 0, -1]
    assert table.row_weights.tolist() == [1, 2] * 6
    assert_array_equal(table.targets, X * 2)
    assert list(table.carried) == ["z"]


def test_na_is_a_label_among_country_codes(saved):
    assert somsim.read(saved(x=X, land=["DE", "NA"] * 6), label="land").labels[1] == "NA"


def test_repeated_names_are_told_apart(tmp_path):
    (tmp_path / "t.csv").write_text("a,a,a_2,\n1,2,3,4\n")
    assert somsim.read(tmp_path / "t.csv").columns == ["a", "a_3", "a_2", "x4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "knd"}, "label: .* no column 'knd'. Did you mean 'kind'"),
        ({"ignore": [0]}, "Give its name"),
        ({"columns": ["x", "kind"]}, "line 2, column 'kind': 'u' is not a number"),
        ({"columns": ["x"], "label": "x"}, "also the `label`"),
        ({"columns": []}, "none left"),
        ({"row_weights": "n"}, "line 3, column 'n'.* no row weight"),
        ({"separator": "::"}, "one character"),
        ({"encoding": "klingon"}, "must name an encoding"),
        ({"sheet": "one"}, "no workbook"),
    ],
)
def test_a_wrong_option_is_named(saved, options, message):
    with pytest.raises(SomsimError, match=message):
        somsim.read(saved(x=X, kind=["u"] * ROWS, n=[1, -1] * 6), **options)


def test_frames_of_either_library_give_the_same_table():
    columns = {
        "x": [1.5, None, 3.0],
        "n": [1, None, 3],
        "typed": ["1", "n/a", "2.5"],
        "kind": [1.0, 2.0, None],
        "day": [datetime.date(2024, 1, 31)] * 3,
    }
    pandas = pd.DataFrame(columns)
    frames = [pl.DataFrame(columns), pl.LazyFrame(columns), pandas, pandas.convert_dtypes()]
    for frame in frames:
        table = somsim.read(frame, label="kind")
        assert_array_equal(table.values, [[1.5, 1, 1], [np.nan] * 3, [3, 3, 2.5]])
        assert (table.labels.tolist(), list(table.carried)) == (["1", "2", ""], ["day"])
    assert frames[0].columns == list(pandas.columns) == list(columns)


def test_a_pandas_index_names_the_rows_and_default_columns_have_no_names():
    table = somsim.read(pd.DataFrame([[1.0, 2.0]], index=["Ann"]))
    assert (list(table.ids), table.named, table.values.shape) == (["Ann"], False, (1, 2))


def test_a_column_of_embeddings_is_spread():
    table = somsim.read(pl.DataFrame({"word": ["a", "b"], "e": [[1.0, 2.0], [3.0, 4.0]]}))
    assert (table.columns, table.values.tolist()) == (["e_1", "e_2"], [[1, 2], [3, 4]])


def test_an_array_is_neither_copied_nor_handed_to_the_table_library():
    code = (
        "import sys, numpy; from somsim.signals.reading import read_table\n"
        "values = numpy.ones((3, 2), 'float32')\n"
        "assert numpy.shares_memory(read_table(values).values, values)\n"
        "assert 'polars' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_columns_of_an_array_are_chosen_by_their_default_names():
    table = somsim.read(np.c_[np.arange(ROWS), X, [0, 1] * 6], label="x3")
    assert (table.columns, table.labels[:2].tolist()) == (["x1", "x2"], ["0", "1"])


def test_new_rows_are_matched_by_name_in_any_order_and_the_rest_is_carried(saved):
    path = saved(dirty=["1"] * 11 + ["?!"], Y=Y, kind=["u"] * ROWS, x=X)
    table = read_matching(path, Wanted(["x", "y"], True, {"label": "kind", "target": "gone"}))
    assert_array_equal(table.values, np.c_[X, Y])
    assert (table.columns, list(table.carried)) == (["x", "y"], ["dirty"])
    assert table.roles == {"label": "kind"}


def test_new_rows_keep_their_id_and_may_have_an_empty_column(saved):
    table = read_matching(saved(id=range(ROWS), x=X, y=[None] * ROWS), Wanted(["x", "y"], True, {}))
    assert np.isnan(table.values[:, 1]).all()
    assert table.ids[1] == "1"


def test_new_rows_without_names_are_matched_by_position(saved):
    path = saved(header=False, n=range(ROWS), x=X, y=Y)
    assert_array_equal(read_matching(path, Wanted(["p", "q"], True, {})).values, np.c_[X, Y])
    assert read_matching(path, Wanted(["p", "q", "r"], True, {})).values.shape == (ROWS, 3)
    labelled = np.c_[X, Y, [0, 1] * 6]
    for data in (labelled, labelled[:, :2]):
        table = read_matching(data, Wanted(["x1", "x2"], False, {"label": "x3"}, [0, 1, -1]))
        assert_array_equal(table.values, np.c_[X, Y])


def test_missing_columns_are_one_error(saved):
    with pytest.raises(SomsimError, match="lacks the network's columns 'y', 'z'"):
        read_matching(saved(x=X, w=Y), Wanted(["x", "y", "z"], True, {}))
    with pytest.raises(SomsimError, match="3 columns and the network 2"):
        read_matching(np.ones((2, 3)), Wanted(["x1", "x2"], False, {}))
    with pytest.raises(SomsimError, match="1 numeric columns and the network 2"):
        read_matching(saved(x=X), Wanted(["x1", "x2"], False, {}))

import datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal

import somsim
from somsim import SomsimError


@pytest.fixture
def written(tmp_path):
    def written(name, content):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return written


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "d-m-y"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 1, row)
        return tmp_path / "t.xlsx"

    return workbook


def test_a_workbook_gives_its_numbers_in_full(workbook):
    day = datetime.date(2024, 1, 31)
    rows = [[1.5e-12, "01", day, 1e9 + 0.5], [], [0.1234567890123456, 2, day, "n/a"]]
    path = workbook(Notes=[["Made in", 2024]], Data=[[], ["Title"], ["a", "k", "d", "b"], *rows])
    table = somsim.read(path, label="k", sheet="data")
    assert_array_equal(table.values, [[1.5e-12, 1e9 + 0.5], [0.1234567890123456, np.nan]])
    assert table.labels.tolist() == ["01", "2"]
    assert table.carried["d"].to_list() == ["2024-01-31"] * 2


def test_a_stored_number_is_not_respelt_by_decimal_commas_beside_it(workbook):
    path = workbook(Data=[["a", "b"], [1.234, "1.234"], ["2,5", "1.000,5"]])
    assert somsim.read(path).values.tolist() == [[1.234, 1234], [2.5, 1000.5]]


def test_the_sheet_with_the_table_is_found_and_two_are_a_question(workbook):
    table = [["a", "b"], *np.random.default_rng(0).random((20, 2)).tolist()]
    assert somsim.read(workbook(Notes=[["Made in", 2024]], Data=table)).columns == ["a", "b"]
    with pytest.raises(SomsimError, match=r"'May', 'June'.*`sheet`"):
        somsim.read(workbook(May=table, June=table))
    with pytest.raises(SomsimError, match="sheet 'May', row 22, column 'b': 'lots'"):
        somsim.read(workbook(May=[*table, [1, "lots"]]))
    with pytest.raises(SomsimError, match="is empty"):
        somsim.read(workbook(May=[]))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".npy"])
@pytest.mark.parametrize("kept", [9, 100, -9])
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix, kept):
    path, frame = tmp_path / f"t{suffix}", pl.DataFrame({"a": np.arange(50) / 7})
    writers = {".xlsx": frame.write_excel, ".parquet": frame.write_parquet}
    writers.get(suffix, lambda path: np.save(path, frame.to_numpy()))(path)
    assert_allclose(somsim.read(path).values[:, 0], frame["a"], rtol=1e-15)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(SomsimError, match=r"cut short|damaged"):
        somsim.read(path)


def test_an_npy_file_holds_numbers_and_is_never_unpickled(tmp_path):
    np.save(tmp_path / "t.npy", np.array([1, 2], ">i2"))
    assert somsim.read(tmp_path / "t.npy").values.tolist() == [[1], [2]]
    np.save(tmp_path / "t.npy", np.array([[{}]]))
    with pytest.raises(SomsimError, match="real numbers"):
        somsim.read(tmp_path / "t.npy")


def test_sompak_rows_have_gaps_labels_and_qualifiers(written):
    path = written(
        "t.dat", "# note\n 2 \n#n up down\n1 x 01 more\n\n# note\nNaN\t3 weight=4 fixed=1,2\n"
    )
    table = somsim.read(path, row_weights="weight")
    assert_array_equal(table.values, [[1, np.nan], [np.nan, 3]])
    assert (table.columns, table.labels.tolist()) == (["up", "down"], ["01", ""])
    assert table.row_weights.tolist() == [1, 4]
    assert table.carried["more_labels"].to_list() == ["more", None]


def test_the_toolbox_may_leave_out_the_dimension(written):
    table = somsim.read(written("t.data", "#n a b\n1 2 u\n3 4 v\n"))
    assert (table.values.tolist(), table.labels.tolist()) == ([[1, 2], [3, 4]], ["u", "v"])


def test_a_label_far_down_a_sompak_file_is_found(written):
    table = somsim.read(written("t.dat", "2\n" + "1.000001 2.000002\n" * 20_000 + "3 4 fault\n"))
    assert table.labels[-1] == "fault"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 hexa 2 1 bubble\n1 2\n", "1 rows where its map of 2 x 1 needs 2"),
        ("2 hexa 2 1 bubble\n1 2\n3\n", "line 3 has 1 values"),
        ("2 hexa 2 1 bubble\n1 2\n3 x\n", "has gaps"),
        ("2 hexa 2 1 bubble\n1 2\n3 four\n", "'four' is not a number"),
        ("2\n1 2\n", "neither a somsim network nor a SOM_PAK map"),
        ("", "neither"),
    ],
)
def test_a_faulty_sompak_map_is_refused(written, content, message):
    with pytest.raises(SomsimError, match=message):
        somsim.load(written("t.cod", content))


def test_esom_classes_are_joined_on_the_key(written):
    written("t.cls", "% 2\n% 1\tred\t255\t0\t0\n% 2\tblue\t0\t0\t255\n8\t2\n5\t1\n")
    path = written("t.lrn", "%3\n%3\n%9\t0\t1\n%Key\tnot this\tx\n5\t0\t1\n6\t0\t2\n8\t0\t3\n")
    table = somsim.read(path)
    assert (table.columns, list(table.carried)) == (["x"], ["not this"])
    assert (list(table.ids), table.labels.tolist()) == (["5", "6", "8"], ["red", "", "blue"])


def test_arff_declares_what_is_trained_on(written):
    header = "@RELATION r\n@attribute 'a b' real\n@attribute n {1,2}\n@attribute k {'x, y',z}\n"
    table = somsim.read(written("t.arff", header + "@data\n% note\n?, 1, 'x, y'\n2,2,?\n%\n"))
    assert_array_equal(table.values, [[np.nan], [2]])
    assert (table.columns, table.labels.tolist()) == (["a b"], ["x, y", ""])
    with pytest.raises(SomsimError, match="sparse"):
        somsim.read(written("t.arff", header + "@data\n{0 1}\n"))


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("sompak/ex.dat", (3840, 5), None),
        ("sompak/ex_fts.dat", (246, 5), 1),
        ("sompak/ex_fdy.dat", (96, 5), None),
        ("sompak/ex_ndy.dat", (96, 5), None),
        ("sompak/iris.data", (150, 4), 3),
        ("esom/Chainlink.lrn", (1000, 3), 2),
        ("esom/Hepta.lrn", (212, 3), 7),
        ("esom/Lsun.lrn", (400, 2), 3),
        ("esom/GolfBall.lrn", (4002, 3), 1),
        ("esom/rgbs.lrn", (28, 3), None),
        ("tables/rgbs.txt", (28, 3), None),
        ("tables/wine.arff", (178, 13), 3),
    ],
)
def test_reference_files_have_their_published_size_and_classes(reference, name, shape, classes):
    table = somsim.read(reference / name)
    assert table.values.shape == shape
    assert np.isfinite(table.values).all()
    assert classes == (None if table.labels is None else len(set(table.labels)))
    assert table.labels is None or all(table.labels)


@pytest.mark.parametrize("name", ["clusters/s1.data", "clusters/s3.data", "clusters/a1.data"])
def test_the_cluster_sets_read_as_numpy_reads_them(reference, name):
    assert_array_equal(somsim.read(reference / name).values, np.loadtxt(reference / name))


def test_reference_details_are_read(reference):
    iris = somsim.read(reference / "sompak/iris.data")
    assert iris.columns == ["SepalL", "SepalW", "PetalL", "PetalW"]
    synth = somsim.read(reference / "sompak/synth.txt")
    gaps = np.isnan(synth.values)
    assert (gaps.shape, gaps.sum(), gaps.any(axis=1).all()) == ((600, 12), 1148, True)
    assert synth.labels[0] == "01"
    colours = somsim.read(reference / "esom/rgbs.lrn")
    assert_array_equal(colours.values, np.loadtxt(reference / "tables/rgbs.txt"))
    assert "declares 3 columns" in colours.notes[0]

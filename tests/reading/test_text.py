import csv
import gzip
import io

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import somsim
from somsim import SomsimError
from somsim.signals.reading import text

NAN = np.nan
CLEAN = "name,größe,cost\nAnn,1.5,1234.25\nBo,-2,20\nCy,0.125,\nDi,4,7\n"
VALUES = [[1.5, 1234.25], [-2, 20], [0.125, NAN], [4, 7]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return somsim.read(path, **options)

    return read


RESPELT = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled windows line ends": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows encoding": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ö", "o\u0308"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "blanks": CLEAN.replace(",\n", ",NA\n").replace(",", "  \t ").replace("\n", " \n  "),
    "blank after comma": CLEAN.replace(",", ", "),
    "blank before quote": CLEAN.replace("1.5", ' "1.5"'),
    "all quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    "stray quote": CLEAN.replace("Bo", 'Bo 5" tall'),
    "line break in a cell": CLEAN.replace("Bo", '"B,\no"'),
    "decimal comma": EUROPEAN,
    "quoted decimal comma": CLEAN.replace("1.5", '"1,5"')
    .replace("1234.25", '"1234,25"')
    .replace("0.125", '"0,125"'),
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands blanks": EUROPEAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "thousands apostrophes": CLEAN.replace("1234", "1'234"),
    "currency": CLEAN.replace("1234.25", '"$1,234.25"').replace(",20", ",20 €"),
    "currency codes": CLEAN.replace("1234.25", "CHF 1'234.25").replace(",20", ",20 kr"),
    "fortran exponent": CLEAN.replace("0.125", "1.25D-01"),
    "row named like a comment": CLEAN.replace("Bo", "# 2 Bo").replace("Cy", "#3"),
    "percent": CLEAN.replace("0.125", "12.5%"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "brackets": CLEAN.replace("-2", "(2)"),
    "trailing minus": CLEAN.replace("-2", "2-"),
    "title": "Sales of 2024\n\n" + CLEAN,
    "padded title": "Sales,,\nYear,2024,\n,,\n" + CLEAN,
    "comments": "# from the shop, of May, by Ann\n" + CLEAN.replace("Bo", "# checked\nBo"),
    "header as a comment": "# " + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "group names": "who,what,what\n" + CLEAN,
    "units": f"{HEADER}\n,cm,EUR\n{BODY}",
    "one unit": f"{HEADER}\n,[cm],\n{BODY}",
    "blank rows": CLEAN.replace("Bo", "\n  \n,,\nBo") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "totals": CLEAN + "Total,3.625,1261.25\n",
    "remark": CLEAN + "Source: the shop\n",
    "padded remark": CLEAN + ",,\nSource: the shop,,\n",
    "pandas index": "".join(f"{n - 1 if n else ''},{s}\n" for n, s in enumerate(CLEAN.split())),
    "r row names": HEADER + "\n" + "".join(f'"{n}",{s}\n' for n, s in enumerate(BODY.split(), 1)),
} | {
    f"missing as {gap}": CLEAN.replace(",\n", f",{gap}\n")
    for gap in [
        "NA",
        "n/a",
        "NaN",
        "NULL",
        "?",
        "-",
        "#N/A",
        "#DIV/0!",
        "#NV",
        "#WERT!",
        "#¡VALOR!",
        " ",
        '""',
    ]
}


@pytest.mark.parametrize("spelling", RESPELT)
def test_a_respelt_file_gives_the_clean_values(read, spelling):
    table = read(RESPELT[spelling])
    assert table.columns == ["größe", "cost"]
    assert_array_equal(table.values, VALUES)
    assert len(table.carried["name"]) == 4


@pytest.mark.parametrize(
    ("spelling", "said"),
    [
        ("title", "Sales of 2024"),
        ("units", "units"),
        ("totals", "Total"),
        ("remark", "Source"),
        ("comments", "comments in line 4"),
        ("blank rows", "empty rows in line 5"),
        ("decimal comma", "decimal comma"),
        ("windows encoding", "cp1252"),
        ("pandas index", "row counter"),
        ("clean", "'name'"),
    ],
)
def test_what_the_reader_decided_is_noted(read, spelling, said):
    assert said in "\n".join(read(RESPELT[spelling]).notes)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("1,2,3\n4,5,6\n", [[1, 2, 3], [4, 5, 6]]),
        ("0,1,2\n5,1,7\n", [[0, 1, 2], [5, 1, 7]]),
        ("1.5,2\n", [[1.5, 2]]),
        ("3\n1\n2\n", [[3], [1], [2]]),
        ("1,5;2,5\n3,5;4\n", [[1.5, 2.5], [3.5, 4]]),
        ("1,5 2,5\n3,5 4\n", [[1.5, 2.5], [3.5, 4]]),
        ("a,1,2\nb,3,4\n", [[1, 2], [3, 4]]),
        ("NA,2\n3,4\n5,6\n", [[NAN, 2], [3, 4], [5, 6]]),
        ("NA,NA\n3,4\n5,6\n", [[NAN, NAN], [3, 4], [5, 6]]),
        (",,7,\n1,2,3,4\n5,6,7,8\n", [[NAN, NAN, 7, NAN], [1, 2, 3, 4], [5, 6, 7, 8]]),
        ("# made by hand\n1 2\n3 4\n", [[1, 2], [3, 4]]),
        ("0,1\n0.5,0.25\n1.5,3.0\n", [[0.5, 0.25], [1.5, 3]]),
    ],
)
def test_a_file_without_names_loses_no_row(read, content, values):
    table = read(content)
    assert not table.named
    assert_array_equal(table.values, values)


@pytest.mark.parametrize(
    "content",
    [
        "land,2019,2020\nA,5000,70\nB,6,8000000\n",
        "land,area,2019,2020,2021\nA,3,5000,70,1\nB,4,6,80,2\n",
        "400.5,402.1,403.9\n" + "".join(f"0.{n},0.5{n},0.2{n}\n" for n in range(6)),
    ],
)
def test_years_and_wavelengths_are_names(read, content):
    table = read(content)
    assert table.named
    assert len(table.values) == content.count("\n") - 1


def test_the_header_option_settles_a_first_row(read):
    assert read("7,3\n1,2\n", header=True).columns == ["7", "3"]
    assert read("a,b\nc,d\n1,2\n3,4\n", header=2).columns == ["c", "d"]
    assert len(read("0,1\n0.5,0.25\n", header=False).values) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("a,b\n", "has no rows"),
        ("a,b\nx,y\n", "no column of numbers"),
        (CLEAN.replace("-2", "lots"), "line 3, column 'größe': 'lots' is not a number"),
        (CLEAN.replace("1.5", "lots"), "line 2, column 'größe': 'lots'"),
        ("a\n1\n2\nlots\n3\n", "line 4, column 'a': 'lots'"),
        ("a\nlots\n1\n2\n3\n", "line 2, column 'a': 'lots'"),
        ("1,lots,3\n4,5,6\n7,8,9\n", "line 1, column 'x2'.*`header`"),
        (RESPELT["line break in a cell"].replace("Di,4", "Di,x"), "line 6, column 'größe'"),
        (CLEAN.replace("-2", "inf"), "line 3, column 'größe'.*infinite"),
        (CLEAN.replace("-2", "1e999"), "line 3, column 'größe'.*infinite"),
        (CLEAN.replace("-2,", ""), "line 3 has 2 cells where the table has 3"),
        (CLEAN.replace("-2,", "-2,1,"), "line 3 has 4 cells where the table has 3"),
        (CLEAN.replace("1.5,", ""), "line 2 has 2 cells"),
        (CLEAN.replace("4,7", "4"), "line 5 has 2 cells"),
        (CLEAN.replace("Bo,-2,20", "Bo"), "line 3 has 1 cell "),
        ("a,b,c\n1,2,3\n4,5\n", "line 3 has 2 cells"),
        ("a,b,c\n1,2,3\n4,5,6,7\n", "line 3 has 4 cells"),
        ("a,b\n1.5,2,3\n4.5,5,6\n", "line 2 has 3 cells"),
        ("1,2,3\n4,5\n6,7,8\n9,1,2\n", "line 2 has 2 cells"),
        (CLEAN.replace("Cy", '"Cy'), "line 4 opens a quote"),
        ('a,b\n"1,234",5\n"2,500",6\n', "'1,234' may have a decimal mark.*decimal = "),
        ("a;b\n1.234;5\n2.500;6\n", "'1.234' may have a decimal mark.*decimal = "),
        ("a\n1,5\n2,25\n", "separator"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (bytes(range(256)), "format that is not read"),
        ("<html><table><tr><td>1</td></tr></table></html>", "format that is not read"),
        (CLEAN.encode("utf-16-le"), "`encoding`"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(SomsimError, match=message):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read("a;b\n1.234;5\n", decimal=",").values[0, 0] == 1234
    assert read('a,b\n"1,234",5\n', decimal=",").values[0, 0] == 1.234
    assert read('a,b\n"1,234",5\n', decimal=".").values[0, 0] == 1234
    assert read("a\n1,5\n2,25\n", separator=";").values.tolist() == [[1.5], [2.25]]
    assert read("рост,вес\n1,2\n".encode("cp1251"), encoding="cp1251").columns == ["рост", "вес"]
    assert_array_equal(read(CLEAN.encode("utf-16-le"), encoding="utf-16-le").values, VALUES)
    gaps = read("a,b\n-999.0,1\n2,lost\n3,4\n", missing=[-999, "lost"]).values
    assert_array_equal(gaps, [[NAN, 1], [2, NAN], [3, 4]])


def test_another_column_shows_what_a_point_means(read):
    assert read("a;b\n1.234;0,5\n").values[0, 0] == 1234
    assert read("a;b\n1.234;0.5\n").values[0, 0] == 1.234


def test_truth_values_of_any_language_and_an_accountants_zero_are_numbers(read):
    content = "a;b;c\nWAHR;VRAI; -   € \nFALSCH;FAUX; $-  \ntrue;False;2,5\n"
    assert read(content).values.tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 2.5]]


@pytest.mark.parametrize("name", ["", "All shops"])
@pytest.mark.parametrize("european", [False, True])
def test_a_last_row_of_sums_is_skipped_under_any_name_and_no_other_is(read, name, european):
    def spelt(total):
        content = "shop,a,b\n" + "".join(f"s{n},{n}.5,{n % 2}\n" for n in range(12))
        content += f"{name},{total},6\n"
        return content.replace(",", ";").replace(".", ",") if european else content

    table = read(spelt(72.0))
    assert len(table.values) == 12
    assert sum("line 14 below the table" in note for note in table.notes) == 1
    assert len(read(spelt(71.5)).values) == 13


def test_an_empty_row_keeps_its_place_among_new_rows_that_have_no_ids(tmp_path):
    net = somsim.fit(pl.DataFrame({"a": [0.0, 9], "b": [0.0, 9]}), "lbg", units=2)
    low, high = net.winners([[0, 0], [9, 9]])
    (tmp_path / "plain.csv").write_text("a,b\n1,1\n,\n\n8,8\n,\n")
    (tmp_path / "named.csv").write_text("id,a,b\nu,1,1\n,,\nv,8,8\n")
    assert net.winners(tmp_path / "plain.csv").tolist() == [low, -1, high, -1]
    (tmp_path / "summed.csv").write_text("a,b\n" + "1,1\n" * 12 + ",\n12,12\n,\n")
    assert net.winners(tmp_path / "summed.csv").tolist() == [low] * 12
    assert net.winners(tmp_path / "named.csv").tolist() == [low, high]


def test_values_keep_double_precision(read):
    assert read("t\n1000000000.5\n0.1\n").values.ravel().tolist() == [1e9 + 0.5, 0.1]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SomsimError, match=r"cannot read .*gone\.csv"):
        somsim.read(tmp_path / "gone.csv")


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(text, "FIRST_CHUNK", 100)
    monkeypatch.setattr(text, "CHUNK", 700)
    monkeypatch.setattr(text, "_ROWS_IN_CHUNK", 1)


@pytest.mark.usefixtures("small_chunks")
def test_what_comes_after_the_first_batch_is_treated_alike(read):
    start = "a,b,c,d\n" + "".join(f"{n}.5,,x,\n" for n in range(300))
    table = read((start + "NA,7,Müller,late\n").encode("cp1252"))
    assert table.columns == ["a", "b"]
    assert_array_equal(table.values[-2:], [[299.5, NAN], [NAN, 7]])
    assert (table.carried["c"][-1], table.carried["d"][-1]) == ("Müller", "late")
    with pytest.raises(SomsimError, match="line 302, column 'a': 'oops'"):
        read(start + "oops,1,x,\n")
    with pytest.raises(SomsimError, match="line 302 has 2 cells"):
        read(start + "1,1\n")
    with pytest.raises(SomsimError, match="line 2, column 'c': 'x' is not a number"):
        read(start + "1,,5,\n" * 301)
    assert len(read(start + "45000,,,\n").values) == 300


@example(["\n;\n;\n"], ",", "\n", "utf-8")
@given(
    st.lists(st.text('ab ,;"\n#é', max_size=6), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, words, separator, end, encoding):
    values = np.random.default_rng(0).normal(size=(60, 2))
    words = [f"w{word}w" for word in np.resize(words, 60)]
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator, lineterminator=end)
    writer.writerows([["p", "word", "q"], *zip(values[:, 0], words, values[:, 1], strict=True)])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(content.getvalue().encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "FIRST_CHUNK", 1000)
        patch.setattr(text, "CHUNK", 501)
        patch.setattr(text, "_ROWS_IN_CHUNK", 1)
        table = somsim.read(path)
    assert_array_equal(table.values, values)
    assert table.carried["word"].to_list() == words

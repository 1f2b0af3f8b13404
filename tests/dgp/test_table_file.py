import bz2
import gzip
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from simstudy import InputError
from simstudy.dgp import table_file
from simstudy.dgp.table_file import read_table

CLEAN = "age,wage\n34,1234.5\n51,-0.25\n28,980\n"
NUMBERS = [[34, 1234.5], [51, -0.25], [28, 980]]


@pytest.fixture
def write(tmp_path):
    def write(text, name="données 1.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def numbers(*arguments, **options):
    return read_table(*arguments, **options).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Wage survey\n\n" + CLEAN + "\nSource: our own survey\n",
        "Wages,,\n,,\n" + CLEAN.replace("\n", ",\n,,\n"),
        "# " + CLEAN,
        CLEAN.replace("age,wage", " AGE , Wage "),
        CLEAN.replace("1234.5", '"1,234.5"').replace("-", "−").replace("980", "9.8E+02"),
        "age;wage\n34;1.234,5\n51;-0,25\n28;980\n",
        "age;wage\n34;1\u00a0234,5\n51;-,25\n28;980\n",
        ',wage,name,age\n0,1234.5,"Lee; A, B",34\n1,-0.25,Room 101 A,51\n2,980,"x\ny",28\n',
        "full name\tage\twage\nSite 12\t34\t1234.5\nSite 13\t51\t-0.25\nSite 14\t28\t980\n",
    ],
)
def test_text_as_people_save_it_gives_the_clean_numbers(write, text):
    assert numbers(write(text), ["age", "wage"]) == NUMBERS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accented_names_survive_the_usual_encodings(write, encoding):
    file = write(CLEAN.replace("age,wage", "âge,größe"), encoding=encoding)
    assert numbers(file, ["ÂGE", "Größe"]) == NUMBERS


def test_utf_8_with_symbols_is_not_taken_for_another_encoding(write):
    assert numbers(write("größe,note\n1,Zoë 🙂\n5,José 🎉\n"), ["größe"]) == [[1], [5]]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_a_headerless_file_keeps_its_first_row(write, separator):
    file = write(CLEAN.partition("\n")[2].replace(",", separator))
    assert numbers(file) == NUMBERS
    assert read_table(file, [2]).to_dict("list") == {"2": [1234.5, -0.25, 980]}


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("a;b\n1,234;5\n7;6\n", "'1,234'.*line 2", {"decimal": ","}, [[1.234, 5], [7, 6]]),
        ('a,b\n"1,234",5\n7,6\n', "'1,234'", {"decimal": "."}, [[1234, 5], [7, 6]]),
        ("a;b\n1.234;5\n7;6\n", "'1.234'", {"decimal": ","}, [[1234, 5], [7, 6]]),
        ("1,5\n2,7\n", "two columns", {"decimal": ","}, [[1.5], [2.7]]),
        ("1,5\n2,7\n", "two columns", {"decimal": "."}, [[1, 5], [2, 7]]),
        ("0,1\n.5,7\n.1,9\n", "names or data", {"header": True}, [[0.5, 7], [0.1, 9]]),
        ("2000;2005\n5;7\n1;9\n", "names or data", {"header": True}, [[5, 7], [1, 9]]),
        ("Title\n5;7\n1;9\n", "line 2 could be", {"header": False}, [[5, 7], [1, 9]]),
        ("a,b\n5,7\nNA,2\n3,\n1,9\n", "'a' lacks 1.*line 3", {"missing": "drop"}, [[5, 7], [1, 9]]),
        ("a,b\n5,x\n1,y\n", "'b' holds 'x' in line 2", {"columns": ["a"]}, [[5], [1]]),
        (",a\n0,5\n1,1\n", "column 1 has no name", {"columns": ["a"]}, [[5], [1]]),
    ],
)
def test_a_doubtful_file_is_refused_until_an_option_settles_it(
    write, text, message, options, expected
):
    with pytest.raises(InputError, match=message):
        read_table(write(text))
    assert numbers(write(text), **options) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1.234,x\n7,y\n", [[1.234], [7]]),
        ("a;b\n1,234;0,5\n7;6\n", [[1.234], [7]]),
        ("a;b\n1,234;0.5\n7;6\n", [[1234], [7]]),
        ("a\n1,5\n2,7\n", [[1.5], [2.7]]),
        ("a,b\n1,5\n2,7\n", [[1], [2]]),
        ("a,b\nTRUE,5\nfalse,7\n", [[1], [0]]),
    ],
)
def test_the_rest_of_the_file_settles_what_it_can(write, text, expected):
    assert numbers(write(text), ["a"]) == expected


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("", None, "no table"),
        ("a,b\n", None, "no table"),
        ("a,b\n1,2\n", None, "fewer than two"),
        (CLEAN, ["wages"], "Did you mean 'wage'"),
        (CLEAN, [3], "from 1 to 2"),
        (CLEAN, ["age", 1], "only once"),
        ("a,a\n1,2\n3,4\n", ["a"], "2 columns named"),
        ("5;7\n1;9\n", ["a"], "no column 'a'.*choices are 1, 2"),
        ("5;oops;7\n1;9;4\n2;8;3\n", [1], "names or data"),
        ("a,b\n1,2\n1,234,5\n3,4\n5,6\n", ["a"], "line 3 has 3"),
        ("a,b,c\n1,2,\n1,234,5,\n3,4,x\n5,6,\n", ["b"], "line 3 has 4"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", ["b"], "line 3 has 2"),
        ("a,b\n34,1234,5\n28,980,25\n", ["b"], "line 2 has 3"),
        ("a;b\n1,5;2.5\n3;4\n", None, "'2.5' in line 2.*decimal mark ','"),
        ("a;b\n1.234;1,2\n7;x\n", ["a"], "'1.234'.*decimals or for thousands"),
        ("a,b\nunknown,refused\n1,5\n3,4\n", None, "'unknown' in line 2"),
        ("a,b\n1,inf\n3,4\n5,6\n", None, "'inf' in line 2"),
        ("a,b\n1,2\n3,1e999\n", None, "'1e999' in line 3"),
        ("a,b\n1,2024-01-05\n3,2024-02-01\n", None, "'2024-01-05'"),
        ("name,a\nx,1\ny,3\nTotal,4\n", ["a"], "line 4 is a summary"),
        ('a,b\n1,x\n5,x\n2,"y\n3,z\n4,w\n', ["a"], "quotation marks"),
        ('a,b\n1,x\n5,x\n2,"y\n3,z', ["a"], "quotation marks"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, text, columns, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text), columns)


def test_random_tables_come_back_exactly(write):
    rng = np.random.default_rng(0)
    for case in range(60):
        values = rng.normal(size=rng.integers(2, 7, 2)) * 10.0 ** rng.integers(-8, 9)
        separator, decimal = [(",", "."), (";", ","), ("\t", ","), (" ", "."), (",", ",")][case % 5]
        frame = pd.DataFrame(values).add_prefix("x ")
        text = frame.to_csv(sep=separator, decimal=decimal, index=False, header=case % 2 == 0)
        assert numbers(write(text, f"{case}.txt")) == values.tolist()


@pytest.mark.parametrize(
    ("suffix", "save"), [("XLSX", "to_excel"), ("dta", "to_stata"), ("parquet", "to_parquet")]
)
def test_typed_formats(tmp_path, write, suffix, save):
    frame = pd.DataFrame([*NUMBERS, [60, np.nan]], columns=["age", "wage"])
    frame = frame.assign(name=list("wxyz"), day=pd.Timestamp("2024-01-05"))
    file = tmp_path / f"people.{suffix.lower()}"
    getattr(frame, save)(file)
    file = file.rename(tmp_path / f"saved.{suffix}")
    assert numbers(file, ["Age", "wage"], missing="drop") == NUMBERS
    for column, message in ("wage", "lacks 1"), ("name", "holds 'w'"), ("day", "holds '2024-01-05"):
        with pytest.raises(InputError, match=message):
            read_table(file, [column])
    with pytest.raises(InputError, match="does not open as"):
        read_table(write(CLEAN, f"damaged.{suffix}"))


def test_a_spreadsheet_with_a_title_a_margin_and_a_second_sheet(tmp_path):
    book = Workbook()
    for row in ["Survey"], [], ["age", "wage"], [34, "1234,5"], [], *NUMBERS[1:]:
        book.active.append([None, *row])
    book.create_sheet("Empty")
    book.create_sheet("Notes").append(["Read me"])
    book.save(tmp_path / "one.xlsx")
    assert numbers(tmp_path / "one.xlsx") == NUMBERS
    book.create_sheet("Later").append([2025, 7])
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "two.xlsx")
    assert numbers(tmp_path / "two.xlsx", sheet="sheet") == NUMBERS
    assert numbers(tmp_path / "two.xlsx", sheet=1) == NUMBERS


def test_a_missing_file_a_large_file_and_an_idle_option_are_refused(tmp_path, write):
    with pytest.raises(InputError, match="no data file"):
        read_table(tmp_path / "absent.csv")
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(table_file.MOST_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 100,000,000"):
        read_table(tmp_path / "large.csv")
    with pytest.raises(InputError, match="not a spreadsheet"):
        read_table(write(CLEAN), sheet=1)


def test_the_reference_files_match_other_readers(reference):
    assert numbers(reference("cps09mar.txt")) == np.loadtxt(reference("cps09mar.txt")).tolist()
    expected = pd.read_csv(reference("prostate.csv"), dtype=float)
    pd.testing.assert_frame_equal(read_table(reference("prostate.csv")), expected, rtol=1e-14)


def save_sheet(path, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.fixture(params=["csv", "xlsx"])
def save(request, tmp_path):
    """Save rows as a spreadsheet, or as the text that a spreadsheet exports."""

    def save(rows):
        if request.param == "xlsx":
            return save_sheet(tmp_path / "rows.xlsx", rows)
        frame = pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)
        frame.to_csv(tmp_path / "rows.csv", header=False, index=False)
        return tmp_path / "rows.csv"

    return save


NAMES = ["city", "age", "wage"]
CITIES = [[city, *row] for city, row in zip(["Boston", "El Paso", "Reno"], NUMBERS, strict=True)]


@pytest.mark.parametrize("columns", [["age", "wage"], [2, 3]])
@pytest.mark.parametrize(
    "above",
    [
        [["Wage survey", None, "March 2020"], NAMES],
        [["Wage survey", None, None, "March 2020"], [], NAMES],
        [["Wage"], ["Rows", 3], NAMES],
        [[None, "Person", "Job"], NAMES],
        [["Place", "Person", None], NAMES],
        [NAMES, [None, "years", "dollars"]],
        [NAMES, [None, None, "($)"]],
    ],
)
def test_titles_and_a_second_header_row_are_not_data(save, above, columns):
    assert numbers(save([*above, *CITIES]), columns) == NUMBERS


def test_the_header_is_the_row_that_holds_the_chosen_names(save):
    file = save([[None, "Income", "Income"], ["city", 2000, 2005], *CITIES])
    assert numbers(file, ["2000", "2005"]) == NUMBERS
    with pytest.raises(InputError, match="line 2 could be column names or data"):
        read_table(file, [2, 3])
    assert numbers(file, [2, 3], header=True) == NUMBERS


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "row",
    [["New York"], ["Miami"], ["District of Columbia"], ["Miami", "?", "?"], ["Miami", "no", "no"]],
)
def test_a_row_that_could_be_data_is_dropped_only_on_request(save, row, place):
    file = save([NAMES, *CITIES[:place], row, *CITIES[place:]])
    for columns in ["age", "wage"], [2, 3]:
        with pytest.raises(InputError, match=f"'age' .* line {place + 2}"):
            read_table(file, columns)
        assert numbers(file, columns, missing="drop", missing_values=["?", "NO"]) == NUMBERS


@pytest.mark.parametrize(
    "notes", [[["Source: Census", "2020"]], [[], ["Our own survey"], ["* in $"]]]
)
def test_notes_below_the_table_are_skipped(save, notes):
    assert numbers(save([NAMES, *CITIES, *notes]), ["age", "wage"]) == NUMBERS


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("labels", ['"1" "2" "3"', "1 2 3", '"14" "9" "12"', "Ann Bo Cy"])
def test_the_row_names_that_r_writes_are_not_a_column(write, labels, separator):
    rows = [f"{label} {a} {b}\n" for label, (a, b) in zip(labels.split(), NUMBERS, strict=True)]
    file = write("".join(['"age" "wage"\n', *rows]).replace(" ", separator))
    assert numbers(file) == numbers(file, ["age", "wage"]) == numbers(file, [1, 2]) == NUMBERS


@pytest.mark.parametrize("columns", [["x"], ["x", "digits"]])
def test_stored_numbers_are_never_read_as_text(tmp_path, columns):
    exact = [Decimal("1.234"), Decimal("2.500"), Decimal("3.125")]
    frame = pd.DataFrame({"x": exact, "digits": ["1,2", "3", "4"]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.astype({"x": float}).to_excel(tmp_path / "a.xlsx", index=False)
    for name in "a.parquet", "a.xlsx":
        assert read_table(tmp_path / name, columns).x.tolist() == [1.234, 2.5, 3.125]


def test_a_stata_year_is_a_number_and_a_stata_day_is_not(tmp_path):
    days = pd.to_datetime(["1999-01-01", "2004-01-01", None, "2020-01-01"])
    frame = pd.DataFrame({"year": days, "day": days})
    frame.to_stata(tmp_path / "a.dta", convert_dates={"year": "ty", "day": "td"})
    assert numbers(tmp_path / "a.dta", ["year"], missing="drop") == [[1999], [2004], [2020]]
    with pytest.raises(InputError, match="holds '1999-01-01"):
        read_table(tmp_path / "a.dta", ["day"], missing="drop")


@pytest.mark.parametrize("ages", [[34, 51, 28], range(30, 33)])
def test_a_parquet_index_is_a_column_when_it_is_named(tmp_path, ages):
    pd.DataFrame({"wage": [5, 7, 2]}, pd.Index(ages, name="age")).to_parquet(tmp_path / "a.pq")
    assert read_table(tmp_path / "a.pq", ["Age", "wage"]).age.tolist() == list(ages)
    assert numbers(tmp_path / "a.pq") == [[5], [7], [2]]


@pytest.mark.parametrize(("suffix", "compress"), [("gz", gzip.compress), ("BZ2", bz2.compress)])
def test_compressed_text_is_read_up_to_the_limit(tmp_path, monkeypatch, suffix, compress):
    file = tmp_path / f"people.csv.{suffix}"
    file.write_bytes(compress(CLEAN.encode()))
    assert numbers(file) == NUMBERS
    monkeypatch.setattr(table_file, "MOST_BYTES", 1000)
    file.write_bytes(compress(CLEAN.encode() + b"1,2\n" * 1000))
    with pytest.raises(InputError, match="the limit is 1,000 bytes"):
        read_table(file)


def test_numeric_codes_for_missing_values_match_by_value(write, tmp_path):
    commas = write("a;b\n1,5;-9,9\n2;3\n4;5\n", "commas.csv")
    for code in "-9,9", -9.9:
        assert numbers(commas, missing="drop", missing_values=[code]) == [[2, 3], [4, 5]]
    text = CLEAN + "-99.0,5\n7,−99\n8,-9.9\n"
    frame = read_table(write(text))
    frame.astype("float32").to_stata(tmp_path / "a.dta", write_index=False)
    for file in write(text), tmp_path / "a.dta":
        with pytest.raises(InputError, match="'age' lacks 1"):
            read_table(file, missing_values=[-99])
        assert numbers(file, missing="drop", missing_values=["-99", -9.9]) == NUMBERS


def test_a_long_file_keeps_every_row_and_names_the_right_line(write):
    rows = "".join(f'{i};"a\nb";{i}{",5" * (i > 300)}\n\n' for i in range(400))
    text = f"Survey\n\ni;text;x\n{rows}Source: us\n"
    assert read_table(write(text), ["x"]).x.tolist() == [i + (i > 300) / 2 for i in range(400)]
    with pytest.raises(InputError, match="'oops' in line 604"):
        read_table(write(text.replace(";200\n", ";oops\n")), ["x"])

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from simstudy import InputError
from simstudy.dgp import table_file
from simstudy.dgp.table_file import column_names, read_table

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
        ("Title\n5;7\n1;9\n", "line 1 fills 1", {"header": False}, [[5, 7], [1, 9]]),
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
        ("5;7\n1;9\n", ["a"], "no header"),
        ("5;oops;7\n1;9;4\n2;8;3\n", [1], "names or data"),
        ("a,b\n1,2\n1,234,5\n3,4\n5,6\n", ["a"], "line 3 has 3"),
        ("a,b,c\n1,2,\n1,234,5,\n3,4,x\n5,6,\n", ["b"], "line 3 has 4"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", ["b"], "line 3 has 2"),
        ("a b\nr1 1 5\nr2 3 4\n", [2], "Name every column"),
        ("a;b\n1,5;2.5\n3;4\n", None, "mixes decimal marks"),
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


def test_column_names_need_no_numbers(write):
    assert column_names(write("name, age\nAnn,34\nBo,NA\n")) == ["name", "age"]
    assert column_names(write("5;7\n1;9\n", "bare.txt")) == ["1", "2"]

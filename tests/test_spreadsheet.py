from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.files import read_grids
from pillars.base.spreadsheet.headers import read_table


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def write(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    return write


def prices(path):
    return [(row.text("chip"), row.number("price_usd")) for row in read_table(path, ["chip"], ["price_usd"], print)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_as_spreadsheets_save_it(save, encoding, separator):
    text = "Prices, March\r\n\r\n CHIP @Price (USD)@\r\nZéphyr@2.5@\r\n@@\r\n CHIP @Price (USD)@\r\nb200@n/a\r\n"
    path = save(text.replace("@", separator), encoding)
    assert prices(path) == [("Zéphyr", 2.5), ("b200", None)]
    assert [row.line for row in read_table(path, ["chip"], [], print)] == [4, 7]
    assert read_grids(path)[0].lines[3][1] == ["Zéphyr", "2.5", ""]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "1.234", "1,234"], [1234.5, 1234, 1.234]),
        (["1,234.5", "1.234", "1,234"], [1234.5, 1.234, 1234]),
        (["0,125", "1\u00a0234", "1'234", "2,50 €", "1,5E+03"], [0.125, 1234, 1234, 2.5, 1500]),
        (["$1,234,567", "\u22123", ".5", "12,34,567", "\uff13\uff0e\uff15"], [1234567, -3, 0.5, 1234567, 3.5]),
    ],
)
def test_numbers(save, cells, numbers):
    path = save("chip;price_usd\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert [number for _, number in prices(path)] == numbers


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_in_any_convention(save, cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert prices(save(f"chip\tprice_usd\na\t{written}")) == [("a", cents / 100)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chip;price_usd\na;1,234", r"table.csv, line 2: .*'1,234'.* Write 1.2340 or 1234"),
        ("chip,price_usd\na,1,234", "looks like 1,234, split"),
        ("chip,price_usd\na,1.5,b", "more cells than the header"),
        ("chip,price_usd\na,nan", "not a number"),
        ("chip,price_usd\na,1e999", "not a number"),
        ("chip,price_usd\na,660²", "not a number"),
        ("chip,price_usd\na,1.2.3", "not a number"),
        ('chip,price_usd\n"a,1\nb,2\n', "unclosed quote"),
        ("chip,Chip\na,b", "two columns"),
        ("name,price_usd\na,1", "no column named chip"),
        ("\n\n", "empty"),
        ("PK\x03\x04broken", "not a readable .xlsx"),
        ("\x00\x01\x02\x00\x00", "neither text"),
    ],
)
def test_errors_name_the_cause(save, text, message):
    with pytest.raises(PillarsError, match=message):
        prices(save(text))


@pytest.mark.parametrize("limit", ["files.MAX_BYTES", "grid.MAX_CELLS"])
def test_limits(save, monkeypatch, limit):
    monkeypatch.setattr(f"pillars.base.spreadsheet.{limit}", 3)
    with pytest.raises(PillarsError, match="limit"):
        read_grids(save("a,b\n1,2\n3,4\n"))


def test_missing_file(tmp_path):
    with pytest.raises(PillarsError, match="Cannot read"):
        read_grids(tmp_path / "absent.csv")


def test_workbook(tmp_path):
    book = Workbook()
    for row in (["Prices"], ["Chip", "Price USD"], ["a", 1.234], [None, "2,5"]):
        book.active.append(row)
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "prices.xlsx")
    assert prices(tmp_path / "prices.xlsx") == [("a", 1.234), ("a", 2.5)]


def workbook(path, active, hidden=(), **tabs):
    book = Workbook()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        tab.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            tab.append(row)
    book.active = book[active]
    book.save(path)
    return path


NOTES = [["Columns"], ["chip", "what is rented"], ["price_usd", "by the hour"]]
OLD, NEW = ([["chip", "price_usd"], ["a", price]] for price in (9, 2))


@pytest.mark.parametrize("active", ["Notes", "Empty", "New"])
def test_the_visible_tab_with_the_table_is_read(tmp_path, capsys, active):
    path = workbook(tmp_path / "a.xlsx", active, ["Old"], Notes=NOTES, Empty=[], Old=OLD, New=NEW)
    assert prices(path) == [("a", 2)]
    assert not capsys.readouterr().out


def test_of_two_tables_only_the_active_one_is_read(tmp_path, capsys):
    assert prices(workbook(tmp_path / "a.xlsx", "New", Old=OLD, New=NEW)) == [("a", 2)]
    assert "and not 'Old'" in capsys.readouterr().out
    with pytest.raises(PillarsError, match="each of the tabs 'Old', 'New'"):
        prices(workbook(tmp_path / "a.xlsx", "Notes", Notes=NOTES, Old=OLD, New=NEW))


def test_a_hidden_table_is_named_and_not_read(tmp_path):
    with pytest.raises(PillarsError, match=r"\('Cover'\).*'Old' has them, but is hidden"):
        prices(workbook(tmp_path / "a.xlsx", "Cover", ["Old"], Cover=[["Prices"]], Old=OLD))


def test_formatted_empty_cells_do_not_count(tmp_path):
    plain, path = workbook(tmp_path / "plain.xlsx", "New", New=NEW), tmp_path / "formatted.xlsx"
    empty = b'<row r="1048576" s="0"><c r="A1048576" s="0"/><c r="XFD1048576" s="0"></c></row></sheetData>'
    with ZipFile(plain) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", empty))
    assert prices(path) == [("a", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "chip,price_usd,notes\na,5,50",
        "chip,price_usd,\na,€5,50",
        "chip,price_usd,cores,notes\na,5,50,16,\nb,5,16,",
    ],
)
def test_a_decimal_comma_that_split_a_cell(save, text):
    with pytest.raises(PillarsError, match=r"line 2: .*5,50, split in two cells by a decimal comma"):
        prices(save(text))


def test_whole_numbers_side_by_side_are_two_numbers(save):
    assert prices(save("chip,price_usd,cores\na,5,50,\nb,6,10,")) == [("a", 5), ("b", 6)]

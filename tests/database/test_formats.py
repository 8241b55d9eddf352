import csv
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askwise.database import table
from askwise.runtime.task import load

HEADER = ["name", "brand", "code", "weight", "price"]
ROWS = [
    ["Fox", "Müller", "007", 7.5, "€1,299.50"],
    ["Owl", "None", "012", 12, "€899"],
    ["Elk", "Müller", "107", 9.25, "€450"],
]
EXPECTED = [dict(zip(HEADER, map(str, row), strict=True)) for row in ROWS]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def rows_of(catalogue):
    return [catalogue.row(index) | catalogue.identifiers(index) for index in range(len(catalogue))]


CSV = delimited()
SAVED = {
    "plain": CSV,
    "tabs": delimited(delimiter="\t"),
    "bars": delimited(delimiter="|"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "old Mac lines": delimited(lineterminator="\r"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "Windows": delimited(lineterminator="\r\n").encode("cp1252"),
    "Unicode text": delimited(delimiter="\t").encode("utf-16"),
    "stated separator": "sep=;\n" + delimited(delimiter=";"),
    "decimal commas": delimited(delimiter=";").translate(str.maketrans(",.", ".,")),
    "title": "Bikes, spring; 2024\n\n" + CSV,
    "details": "Shop,Mill Road,Town\nExported,today\n" + CSV,
    "group headings": "about,,,figures,more\n" + CSV,
    "empty rows": CSV.replace("\n", "\n,,,,\n\n"),
    "empty columns": delimited([["", *row, ""] for row in (HEADER, *ROWS)]),
    "row numbers": delimited([[i or "", *row] for i, row in enumerate((HEADER, *ROWS))]),
    "spaces": delimited([[f" {cell}\xa0" for cell in row] for row in (HEADER, *ROWS)]),
    "header again": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "foot": CSV + "Total,,,28.75,\nPrices include tax.\n",
    "records": json.dumps(RECORDS),
    "wrapped": json.dumps({"count": 3, "data": {"items": RECORDS}, "tags": ["x"]}),
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "arrays": json.dumps([HEADER, *ROWS]),
    "split": json.dumps({"columns": HEADER, "index": [0, 1, 2], "data": ROWS}),
    "columns": json.dumps({key: [row[key] for row in RECORDS] for key in HEADER}),
    "indexed": json.dumps({k: dict(enumerate(row[k] for row in RECORDS)) for k in HEADER}),
    "by name": json.dumps({row[0]: dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS}),
    "workbook": workbook(Sheet1=[HEADER, *ROWS]),
    "with notes": workbook(Notes=[["Read me"], ["Hello"]], Bikes=[["Spring"], [], HEADER, *ROWS]),
    "over two sheets": workbook(Sheet1=[HEADER, ROWS[0]], Sheet2=[HEADER, *ROWS[1:]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(read, way):
    catalogue = read(SAVED[way])
    assert rows_of(catalogue) == EXPECTED
    assert catalogue.columns["price"].numbers.tolist() == [450, 899, 1299.5]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[]", "empty"),
        ("name,brand\n", "header but no rows"),
        ("name,Brand,brand\nFox,a,b\n", "duplicate column names: 'brand'"),
        ('[{"a": 1, "a": 2}]', "duplicate column names: 'a'"),
        ("id,notes\n1,first\n2,second\n", "no usable column"),
        ("Fox,red,12\nOwl,blue,14\nElk,red,9\n", "no header"),
        ('name,brand\nFox,"Trek\nOwl,Giant\n', "line 2: a quote is not closed"),
        ("name,brand\nFox,Trek\nOwl,Giant,Inc\nElk,Trek\n", "row 2 .* no column name"),
        ("name;weight\nFox;1.250\nOwl;2.500\n", "1.250 could be 1.25 or 1250"),
        ("name,price\nFox,$5\nOwl,€7\n", "mixes currencies"),
        ("name,colour\nFox," + "x" * 140_000 + "\n", "over 131,072 characters"),
        ("name,weight (kg)\n,g\nFox,5\nOwl,7\n", "another unit"),
        ("name,town\nFox,Łódź\nOwl,Gdańsk\nElk,Wrocław\n".encode("cp1250"), "in doubt"),
        ("name,town\nFox,Тверь\nOwl,Самара\n".encode("cp1251"), "in doubt"),
        (
            "name,town\nFox,Nîmes\n".encode() + "Owl,Orléans\n".encode("cp1252"),
            "line 2 is in UTF-8",
        ),
        ('[{"a": 1},', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (SAVED["workbook"][:900], "damaged"),
        (b"SQLite format 3\0" + b"x" * 200, "database cannot be read"),
        (workbook(Stock=[HEADER, *ROWS], Staff=[[*"abcd"], *[[*"wxyz"]] * 3]), "--sheet"),
        (workbook(lambda b: b["S"].cell(900_000, 9_000, "x"), S=[HEADER, *ROWS]), "the limit"),
        (",".join(f"c{i}" for i in range(501)) + "\n" + "x," * 500 + "x", "500 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_file_is_named_with_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=rf"stock\.csv: .*{cause}"):
        read(content)


PLAIN = "name,colour\n" + "Plain old English words,red\nMore of them,blue\n" * 20


@pytest.mark.parametrize(
    "words", ["Rosé", "Bob\u2019s", "a \u2013 b", "£5 £450 10\u00d720", "Müller Citroën 15°"]
)
def test_a_few_western_letters_among_english_are_read(read, words):
    assert read(f"{PLAIN}{words},red\n".encode("cp1252")).row(40)["name"] == words


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Třebíč Győr", "cp1250"),
        ("Gdańsk", "cp1250"),
        ("Kraków Poznań", "cp1250"),
        ("Crème Müller", "mac-roman"),
        ("Jalapeño Müller", "mac-roman"),
    ],
)
def test_a_few_other_letters_among_english_are_refused(read, words, encoding):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read(f"{PLAIN}{words},red\n".encode(encoding))


def test_the_limit_on_rows_is_exact(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 100)
    monkeypatch.setattr("askwise.database.readers.delimited.MAX_ROWS", 100)
    assert len(read("colour\n" + "red\n\nblue\n" * 50)) == 100
    with pytest.raises(ValueError, match="more than 100 rows"):
        read("colour\n" + "red\n\nblue\n" * 50 + "red\n")


def test_one_column_settles_the_decimal_mark_for_the_file(read):
    catalogue = read("name;weight;size\nFox;1.250;1,5\nOwl;2.500;2\n")
    assert catalogue.columns["weight"].numbers.tolist() == [1250, 2500]


def test_tables_with_the_same_columns_become_one_with_a_slot(tmp_path):
    with closing(sqlite3.connect(tmp_path / "pets.db")) as db:
        db.executescript("""
            create table cats (name, colour); create table dogs (Colour, name, tricks);
            create table meta (key, value); insert into meta values ('version', 1);
            insert into cats values ('Tom', 'grey'), ('Kit', null);
            insert into dogs values ('brown', 'Rex', 3);""")
    catalogue, _ = load(tmp_path / "pets.db")
    assert rows_of(catalogue)[1:] == [
        {"type": "cat", "name": "Kit", "colour": "", "tricks": ""},
        {"type": "dog", "name": "Rex", "colour": "brown", "tricks": "3"},
    ]
    assert catalogue.columns["type"].role == "ask"


def test_a_workbook_is_read_as_it_is_shown(read):
    def edit(book):
        book["Old"].sheet_state = "hidden"
        book["Stock"].merge_cells("A2:A3")
        book["Stock"]["F1"], book["Stock"]["F2"] = "margin", 3
        book["Stock"].column_dimensions["F"].hidden = True
        for row in book["Stock"].iter_rows(min_row=2, max_col=5):
            for cell, code in zip(
                row[1:], ("000", "0%", "[$£-809]#,##0.00", '0 "GB"'), strict=True
            ):
                cell.number_format = code

    rows = [
        ["brand", "bay", "off", "price", "disk"],
        ["A", 7, 0.07, 9.5, 8],
        [None, 12, 0.2, 5, 16],
    ]
    assert rows_of(read(workbook(edit, Stock=rows, Old=rows), shown=["off"])) == [
        {"brand": "A", "bay": "007", "off": "7%", "price": "£9.5", "disk": "8 GB"},
        {"brand": "A", "bay": "012", "off": "20%", "price": "£5", "disk": "16 GB"},
    ]


def formatted(*cells):
    """A workbook whose third column has these numbers, each in its own format."""

    def edit(book):
        for row, (_, code) in enumerate(cells, 2):
            book["Stock"].cell(row, 3).number_format = code

    rows = [[f"Boat {i}", "ab"[i % 2], number] for i, (number, _) in enumerate(cells)]
    return workbook(edit, Stock=[["name", "brand", "size"], *rows])


def test_each_cell_is_read_in_its_own_format(read):
    grams, kilos = (500, '0" g"'), (2, '0" kg"')
    size = read(formatted(*[grams] * 3000, kilos)).columns["size"]
    assert size.numbers.tolist() == [500, 2000]
    size = read(formatted((200 / 3, "0.00"), (2.675, "#,##0.00"), (0.1234, "0.000"))).columns[
        "size"
    ]
    assert size.values == ("0.123", "2.68", "66.67")
    with pytest.raises(ValueError, match="mixes currencies"):
        read(formatted((5, '"$"0.00'), (7, "[$€-2] 0.00")))


def test_an_open_document_is_read_as_it_is_shown(read):
    def text(words):
        kind = 'office:value-type="string"'
        return f"<table:table-cell {kind}><text:p>{words}</text:p></table:table-cell>"

    def pounds(number):
        value = f'office:value-type="currency" office:currency="GBP" office:value="{number}"'
        return f"<table:table-cell {value}><text:p>£{number:.2f}</text:p></table:table-cell>"

    rows = [text("brand") + text("hull") + text("price")]
    rows += [text("A") + text("flat") + pounds(20 / 3), text("B") + text("round") + pounds(9)]
    spaces = [
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    ]
    content = (
        "<office:document-content "
        + " ".join(spaces)
        + '><office:body><office:spreadsheet><table:table table:name="Boats">'
        + '<table:table-column/><table:table-column table:visibility="collapse"/>'
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    expected = [{"brand": "A", "price": "£6.67"}, {"brand": "B", "price": "£9"}]
    assert rows_of(read(file.getvalue())) == expected


def test_a_sheet_of_what_has_been_sold_is_not_stock(read):
    assert rows_of(read(workbook(Stock=[HEADER, *ROWS], Sold=[HEADER, *ROWS * 2]))) == EXPECTED


@pytest.mark.parametrize("separator", ",\t")
def test_a_cell_may_start_with_a_quotation(read, separator):
    text = 'name,size\n"Tiny" radio,S\n"A ""big"" one,\n""Loud"" too",L\n'.replace(",", separator)
    names = [row["name"] for row in rows_of(read(text, slots=["size"]))]
    assert names == ['"Tiny" radio', 'A "big" one, "Loud" too'.replace(",", separator.strip())]


def test_a_row_of_units_may_repeat_the_header(read):
    catalogue = read("name,weight (kg),length\n,kg,cm\nFox,5,90\nOwl,7,80\n")
    assert list(catalogue.columns) == ["name", "weight (kg)", "length (cm)"]


def test_a_last_row_is_an_average_only_if_its_numbers_are(read):
    rows = "wear,price,year\nLight,900,2020\nHeavy,500,2010\n"
    assert len(read(rows + "Average,650,2014\n")) == 3
    summed = read(rows + "Average,700,2015\n")
    assert (len(summed), sum(summed.omissions.rows.values())) == (2, 1)


def test_a_row_with_only_a_name_is_a_row_and_a_heading_is_reported(read):
    rows = "name,brand,color,price\n{},,,\nGull,A,red,5\nTern,B,blue,6\n{},,,\nSkua,A,red,7\n"
    assert len(read(rows.format("Auk", "Shag"))) == 5
    headed = read(rows.format("Kayaks", "Canoes"))
    assert (len(headed), "'Kayaks', 'Canoes'" in str(headed.omissions.rows)) == (3, True)


def test_json_lists_and_nested_objects(read):
    rows = [{"tags": ["a, b", "c"], "size": {"width": 3}}, {"tags": [], "size": {"width": 4}}]
    catalogue = read(json.dumps(rows))
    assert catalogue.columns["tags"].values == ("a, b", "c")
    assert catalogue.row(1) == {"tags": "", "size.width": "4"}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.from_regex(r"[a-zé][a-zé,;\"|]{0,6}z", fullmatch=True), min_size=2, max_size=9),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_survives_any_dialect(read, cells, separator, encoding):
    rows = [["number", "words"], *enumerate(cells)]
    content = delimited(rows, delimiter=separator).encode(encoding)
    try:
        catalogue = read(content, slots=["number"], shown=["words"])
    except ValueError as error:  # nonsense words may look more like another alphabet's
        assert (encoding, "in doubt" in str(error)) == ("cp1252", True)
        return
    assert [row["words"] for row in rows_of(catalogue)] == cells

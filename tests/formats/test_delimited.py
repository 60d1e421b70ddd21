import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb.errors import ValidationError
from graphdb.formats import delimited
from graphdb.formats.delimited import Reader
from graphdb.formats.sources import Source


def read(content, size=1 << 16, trim=False):
    """The header, and each row after its line number."""
    data = content.encode() if isinstance(content, str) else content
    reader = Reader(Source("f.csv", "", len(data)), io.BytesIO(data))
    rows = [
        row
        for batch in reader.batches(size, trim=trim)
        for row in zip(batch.lines, *batch.columns, strict=True)
    ]
    return reader.header, rows


def spell(cell, delimiter, always_quote):
    if cell is None:
        return ""
    if always_quote or not cell.strip() or any(c in cell for c in f'{delimiter}"\r\n'):
        return '"' + cell.replace('"', '""') + '"'
    return cell


@settings(deadline=None)
@given(
    rows=st.lists(st.tuples(*[st.none() | st.text('a\\é😀,;|\t" \r\n', max_size=4)] * 2)),
    delimiter=st.sampled_from(delimited.DELIMITERS),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    always_quote=st.booleans(),
    last_break=st.booleans(),
    size=st.integers(1, 60),
)
def test_rows_and_lines_survive_wherever_the_blocks_are_cut(
    rows, delimiter, newline, encoding, always_quote, last_break, size
):
    text, expected = f"x{delimiter}y", []
    for row in rows:
        text += newline
        if any(row):
            expected.append((len(text.splitlines()) + 1, *row))
        text += delimiter.join(spell(cell, delimiter, always_quote) for cell in row)
    text += newline * last_break
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_HEADER_BLOCK", 1)
        assert read(text.encode(encoding), size) == (["x", "y"], expected)


def test_blank_lines_and_rows_of_empty_cells_are_skipped():
    assert read("\n,,\nx,y\n\n1,2\n  \n,\n3,4\n\n") == (["x", "y"], [(5, "1", "2"), (8, "3", "4")])
    assert read("x\n\n1\n \n2") == (["x"], [(3, "1"), (5, "2")])


def test_the_delimiter_is_not_taken_from_quotes_or_options():
    assert read('"a,b,c";d\n1,5;2\n') == (["a,b,c", "d"], [(2, "1,5", "2")])
    assert read("a\tv:vector{x:1,y:2,z:3}\n")[0] == ["a", "v:vector{x:1,y:2,z:3}"]
    assert read("sep=;\na;b\n1;2\n") == (["a", "b"], [(3, "1", "2")])


@pytest.mark.parametrize("size", [1, 2, 3, 1 << 16])
def test_what_is_not_utf_8_is_windows_1252(size, monkeypatch):
    monkeypatch.setattr(delimited, "_HEADER_BLOCK", 1)
    rows = read("x,y\n1,plain\nGröße,“5 €”\n3,café".encode("cp1252"), size)[1]
    assert rows == [(2, "1", "plain"), (3, "Größe", "“5 €”"), (4, "3", "café")]


def test_a_quote_inside_an_unquoted_cell_is_text():
    assert read('x,y\n5\'10",a "b" c\n')[1] == [(2, "5'10\"", 'a "b" c')]


def test_trimming_spares_quoted_cells():
    text = 'x,y,z\n a , " b " , \n'
    assert read(text, trim=True)[1] == [(2, "a", " b ", None)]
    assert read(text)[1] == [(2, " a ", " b ", " ")]


def test_a_field_may_be_far_larger_than_a_block():
    field = 'line "one"\n' * 200_000
    text = f"x,y\n1,{spell(field, ',', True)}\n2,{'z' * 1_000_000}\n"
    assert read(text, size=1024)[1] == [(2, "1", field), (200_003, "2", "z" * 1_000_000)]


@pytest.mark.parametrize("size", [8, 1 << 16])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file is empty"),
        ("\n\n", "line 1: the file is empty"),
        ('x,y\n"a\nb",1\n2\n', "line 4: the header has 2 fields, but this row has 1"),
        ("x,y\n1,2,3\n4\n", "line 2: the header has 2 fields, but this row has 3; put quotes"),
        ('x,y\n"a\nb",1\n2,"c\n3,4\n', "line 4: a quote opens here and is never closed"),
        ('x,y\n1,"', "line 2: a quote opens here and is never closed"),
        ('x,"y\n', "line 1: a quote opens here and is never closed"),
        ('x,y\n1,"a\\"b"\n', "line 2: a quoted field has text after its closing quote;"),
        ('x,y\n1,"a\n2,"b"\n', "line 2: a quoted field has text after its closing quote on line 3"),
        (b'\xc3\xa9,y\r\n1,"a\r\nb"\r\n2,caf\xe9\r\n', "line 4: byte 0xe9 is not valid UTF-8;"),
        (b"\xc3\xa9,y\n" + b"1,2\n" * 5000 + b"3,\xc3", "line 5002: byte 0xc3 is not valid UTF-8;"),
        (
            b"x,y\n1,caf\xe9\n2,caf\xc3\xa9\n",
            "line 3: byte 0xc3 is not valid UTF-8 or Windows-1252",
        ),
        ("x,y\n1,Москва\n".encode("cp1251"), "line 2: byte 0xcc is not valid UTF-8 or Windows"),
        ("x,y\n".encode("utf-16-le"), "line 1: the file is binary, or UTF-16 without"),
        (b"\x1f\x8b\x08\x00", "line 1: the file is compressed with gzip"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_malformed_text_is_refused_with_its_line(content, message, size):
    with pytest.raises(ValidationError) as caught:
        read(content, size)
    assert str(caught.value).startswith(f"f.csv, {message}")

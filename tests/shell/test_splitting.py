import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb.cli.shell.splitting import is_complete, lines_of, placed_pieces, scan, split


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RETURN 1; RETURN 2", ["RETURN 1", "RETURN 2"]),
        (r"RETURN 'a\';b', " + '";", `;``;`;;', [r"RETURN 'a\';b', " + '";", `;``;`']),
        ("// it's; so\n/* a;\n:b */ RETURN 1 // c;\n+ 2; // d", ["RETURN 1 // c;\n+ 2"]),
        ("RETURN 'a\n:b;\nc';:use x;", ["RETURN 'a\n:b;\nc'", ":use x"]),
        ("MATCH (n\n:Car) RETURN n;\n:commit", ["MATCH (n\n:Car) RETURN n", ":commit"]),
        (":begin; CREATE (); :commit // done\n", [":begin", "CREATE ()", ":commit"]),
        (":source it's//*.cypher\n:source 'a;b'", [":source it's//*.cypher", ":source 'a;b'"]),
        (":param {a: ';',\nb: 2}\nRETURN 1", [":param {a: ';',\nb: 2}", "RETURN 1"]),
        ("help\nQUIT;", ["help", "QUIT"]),
        ("RETURN 1; /* never\nclosed;", ["RETURN 1", "/* never\nclosed;"]),
    ],
)
def test_pieces(text, expected):
    assert [piece.text for piece in split(lines_of(text))] == expected


def test_when_an_entry_is_complete():
    assert is_complete("RETURN 1\n:exit")
    assert all(map(is_complete, ["", "// a", "RETURN 1; // a", ":use x", "exit", ":param a 1"]))
    assert not any(map(is_complete, ["RETURN 1", "RETURN ';", "RETURN 1 // ;", "/*;", ":param {"]))


@given(st.lists(st.sampled_from([*"'\"`;:\n\\ a{}é$", "//", "/*", "*/", ":param "])).map("".join))
def test_any_text_is_covered_and_each_piece_knows_its_place(text):
    assert "".join(lexeme.text for lexeme in scan(text)) == text
    end = 0
    for start, piece in placed_pieces(text):
        assert start >= end and text.startswith(piece.text, start)
        end = start + len(piece.text)

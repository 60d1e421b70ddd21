import pytest

from graphdb import ValidationError, code
from graphdb.browsing.nodes import details
from graphdb.browsing.search import search


def labels(db, text, limit=20):
    return [item.label for item in search(db, text, limit).items]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("volta", ["Volta", "Volta Works"]),
        ("oLT", ["Volta", "Volta Works"]),
        (" works VOLTA ", ["Volta Works"]),
        ("door", ["Door", "rear door"]),
        ("ärmel", ["rear door"]),
        ("secret", []),
        ("hidden", []),
        ("' OR 1 //\0", []),
    ],
)
def test_names_and_other_text_are_found(fleet, text, expected):
    assert labels(fleet, text) == expected


def test_a_hit_says_which_value_matched(fleet, ids):
    (item,) = search(fleet, "fog").items
    assert (item.id, item.classes) == (ids["rear door"], ["Door"])
    assert item.detail == "note: Squeaks in Ärmelkanal fog"
    assert search(fleet, "rear").items[0].detail == "in Van 7"


def test_namesakes_are_told_apart(db):
    query = "CREATE (n:Person {name: 'Ann', land: 'NO', _seen: rand()}) SET n += $own RETURN id(n)"
    people = [{"age": 3}, {"age": 40, "city": "Oslo", "pet": "cat"}, {}, {"age": 7}, {"age": 7}]
    ids = [db.query(query, {"own": own})[0][0] for own in people]
    db.query("CREATE (:Ship {name: 'Ann', age: 9})")
    assert [item.detail for item in search(db, "ann").items] == [
        "age: 3",
        "age: 40, city: Oslo",
        f"#{int(ids[2])}",
        f"age: 7, #{int(ids[3])}",
        f"age: 7, #{int(ids[4])}",
        None,
    ]


def test_a_cut_result_says_so(fleet):
    assert [search(fleet, "volta", limit).truncated for limit in (1, 2)] == [True, False]
    assert search(fleet, "olt", seconds=0).truncated


def test_an_exact_name_beats_many_longer_ones(db):
    db.query("UNWIND range(1, 300) AS n CREATE ({name: 'A pump ' + n}), ({name: 'Pump ' + n})")
    db.query("CREATE ({name: 'pUmP'})")
    assert labels(db, "pump", 1) == ["pUmP"]


def test_a_full_text_index_reaches_deep_into_a_value(db):
    db.create_instance("manual", None, values={"body": "filler " * 99 + "the gasket leaks"})
    assert labels(db, "gasket") == []
    db.create_text_index("bodies", "body")
    (item,) = search(db, "gasket").items
    assert item.label == "manual" and item.detail.endswith("the gasket leaks")


def test_names_in_other_languages(db):
    db.set_name(db.create_instance("pump", None), "Pumpe", language="de")
    assert labels(db, "pumpe") == ["pump"]


def test_code_is_searched_as_code(db, tmp_path):
    (tmp_path / "a.py").write_text("def parse_header(x):\n    pass\ndef parse_old():\n    pass\n")
    code.index(db, tmp_path)
    (tmp_path / "a.py").write_text("def parse_header(x):\n    pass\n")
    code.index(db, tmp_path)
    other = db.create_instance("Parsing guide", "Book")
    best = search(db, "parseHeader").items[0]
    assert (best.label, best.detail) == ("parse_header", "a.parse_header in a.py:1")
    assert search(db, "parse_header").items[0].detail == best.detail
    found = labels(db, "pars")
    assert "Parsing guide" in found and "parse_old" not in found
    assert [details(db, each).has_file for each in (best.id, other)] == [True, False]


@pytest.mark.parametrize("given", [("",), (" ",), (None,), ("x" * 1001,), ("\ud800",), ("x", 0)])
def test_bad_arguments(fleet, given):
    with pytest.raises(ValidationError):
        search(fleet, *given)

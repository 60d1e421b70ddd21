"""What NumPy reads and checks in bulk must equal what is read and checked a cell at a time."""

import random
from collections import Counter

import pytest

from graphdb import ValidationError
from graphdb.formats import cells, numerals, spans
from graphdb.formats.graphs import csv_reader
from graphdb.instances.forest import Forest
from graphdb.storage import bulk
from tests.storage.integrity import assert_sound
from tests.storage.test_bulk import stored

PLAIN = {
    "int": ["0", "-0", "7", "-128", "007", "123456789", "-999999999999999999", str(2**53 + 1)],
    "double": ["0", "-0.0", "1.5", ".25", "3.", "-12345678.1234567", "0.1"],
    "string": ["a", "é😀", "two words", "7", "x" * 200, '"a,;|\tb"', '" a "'],
    "boolean": ["true", "FALSE"],
    "date": ["2024-02-29"],
}
ODD = [
    *("", " ", " 1", "1 ", "+1", "-", ".", "-.", "1.2.3", "1-", "1e3", "NaN", "1_0", "٣", ":", "/"),
    *(str(2**63 - 1), str(2**63), "0.1234567890123456789", "x" * 201, "\0", "\x01", "a\rb", "a,b"),
    *('""', '"', '"1"', '"a""b"', '"a\nb"', '"a\r\nb"', '"a" ', ' "a"', '"a"b', 'a"b', 'a"b"'),
]
ID_STYLES = ["{}", "-{}", "node-{:012}", "é{}", '"{}"', "{:040}"]


def random_files(rng):
    gremlin, style, oddness = (
        rng.random() < 0.5,
        rng.choice(ID_STYLES),
        rng.choice([0, 0.002, 0.01]),
    )
    ids = [style.format(number) for number in range(rng.randint(1, 40))]
    nodes = [[id_, rng.choice(["A", "A", "A;B", ""])] for id_ in ids]
    types = rng.choice([["T"], ["T", "U"], ["Long_name_1", "Long_name_2"]])
    edges = [[*rng.choices(ids, k=2), rng.choice(types)] for _ in range(rng.randint(1, 60))]
    for titles, rows in (
        (["~id", "~label"] if gremlin else ["id:ID", ":LABEL"], nodes),
        (["~from", "~to", "~label"] if gremlin else [":START_ID", ":END_ID", ":TYPE"], edges),
    ):
        for kind in rng.sample(list(PLAIN), 3):
            titles.append(f"{kind}:{kind}")
            choices = PLAIN[kind] + [""] * rng.choice([0, 3])
            for row in rows:
                row.append(rng.choice(choices))
        rows[:] = [[rng.choice(ODD) if rng.random() < oddness else c for c in row] for row in rows]
        if rng.random() < 0.1:
            rows.insert(rng.randrange(len(rows)), [""] * rng.choice([1, len(titles)]))
        delimiter, end = rng.choice(",,\t;|"), rng.choice(["\n", "\n", "\r\n", "\r"])
        yield end.join(map(delimiter.join, [titles, *rows])) + rng.choice(["", end])


def outcome(project, folder, texts):
    paths = [folder / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    try:
        return project.import_csv(*paths), stored(project)
    except ValidationError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(4))
def test_plain_blocks_are_read_as_the_others_are(env, tmp_path, monkeypatch, seed):
    rng, quick, careful = random.Random(seed), env.project("quick"), env.project("careful")
    split, seen = spans.split, Counter()

    def counted_split(*args, **options):
        columns = split(*args, **options)
        seen["plain" if columns else "unusual"] += 1
        return columns

    names = "~id,~label,int,double,string,boolean,date\n1,A;B,1,1,1,1,1"
    edges = "~from,~to,~label\n1,1,T\n1,1,U\n1,1,Long_name_1\n1,1,Long_name_2"
    assert outcome(quick, tmp_path, [names, edges]) == outcome(careful, tmp_path, [names, edges])
    for _ in range(30):
        texts = list(random_files(rng))
        monkeypatch.setattr(spans, "split", counted_split)
        found = outcome(quick, tmp_path, texts)
        monkeypatch.setattr(spans, "split", lambda *args, **options: None)
        assert found == outcome(careful, tmp_path, texts), texts
        seen["refused" if isinstance(found, str) else "loaded"] += 1
    assert len(seen) == 4
    assert_sound(quick)


@pytest.mark.parametrize(
    ("read", "parser", "most_digits"),
    [(numerals.integers, cells.integer, 18), (numerals.floats, cells.floating, 15)],
)
def test_numerals_have_their_exact_values(read, parser, most_digits):
    def column(texts):
        return spans.split("".join(f"{text},.\n" for text in texts), ",", 2, trim=False)[0]

    rng, texts = random.Random(0), []
    for _ in range(3000):
        digits = rng.choices("0123456789", k=rng.randint(1, most_digits))
        if parser is cells.floating:
            digits.insert(rng.randint(0, len(digits)), rng.choice([".", ".", ""]))
        texts.append(rng.choice(["", "-"]) + "".join(digits))
    assert repr(read(column(texts)).tolist()) == repr(list(map(parser, texts)))
    for text in "-", ".", "-.", "--1", "1-", "1.2.3", "/", ":", "é", " 1", "9" * (most_digits + 1):
        assert read(column(["1", text])) is None


@pytest.mark.parametrize("seed", range(3))
def test_parts_are_joined_as_they_are_one_at_a_time(env, tmp_path, monkeypatch, seed):
    rng, quick, careful = random.Random(seed), env.project("quick"), env.project("careful")
    join, seen = Forest.join, set()
    monkeypatch.setattr(bulk, "_PAIRS_AT_ONCE", 16)

    def noted_join(*args):
        answers.append(join(*args))
        return answers[-1]

    for _ in range(25):
        ids, reach, answers = rng.sample(range(2000), 1500), rng.choice([1, 3, 1500]), []
        del ids[rng.choice([2, 3, 5, 9, 64, 400]) :]
        pairs = [(ids[i], rng.choice(ids[max(i - reach, 0) : i])) for i in range(1, len(ids))]
        pairs += rng.choice([[], [], [(ids[0], rng.choice(ids))], [tuple(rng.choices(ids, k=2))]])
        rng.shuffle(pairs)
        rows = [f"{a},{b},Parent,{a}\n" if b % 3 else f"{b},{a},Child,\n" for a, b in pairs]
        cuts = sorted(rng.choices(range(len(rows) + 1), k=5))
        texts = [
            "~from,~to,~label,n:int\n" + "".join(rows[start:stop])
            for start, stop in zip([0, *cuts], [*cuts, None], strict=True)
        ]
        texts.append("~id,~label,name\n" + "".join(f"{i},{'A' * (i % 2)},{i}\n" for i in ids))
        monkeypatch.setattr(Forest, "join", noted_join)
        found = outcome(quick, tmp_path, texts)
        monkeypatch.setattr(Forest, "join", lambda *args: False)
        assert found == outcome(careful, tmp_path, texts)
        assert all(answers) != isinstance(found, str)
        seen.add(found.split()[-1] if isinstance(found, str) else "loaded")
    assert seen == {"loaded", "cycle", "parent"}
    assert_sound(quick)


def test_an_error_has_its_line_after_plain_and_unusual_blocks(load, monkeypatch):
    monkeypatch.setattr(csv_reader, "NODE_BATCH_BYTES", 1000)
    rows = [f'{i},"two\nlines",1' if i == 5000 else f"{i},one line,1" for i in range(9000)]
    with pytest.raises(ValidationError, match=r"line 9003, column 'n:int'.*got 'x'"):
        load("\r\n".join(["~id,text,n:int", *rows, "last,,x"]))

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

TEXT = 'a "b" \\N &amp; <i>\\'


@pytest.fixture
def drawing(db, tmp_path):
    values = {"image": "x.png", "long": "é\\" * 9000 + "\0"}
    whole = db.create_instance(TEXT, "Car", values=values)
    db.add_relationship(db.create_instance(None, None, whole), TEXT, whole)
    db.export(tmp_path / "g.dot", "dot")
    return tmp_path / "g.dot"


def test_text_is_escaped_and_values_are_no_attributes(drawing):
    text = drawing.read_text()
    assert r'n1 [label="a \"b\" \\N &amp;amp; <i>\\\n:Car", tooltip="name: ' in text
    assert "n1 -> n2 [dir=back, arrowtail=diamond];" in text
    assert "image=" not in text and "\0" not in text


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_the_text(drawing):
    svg = subprocess.run(["dot", "-Tsvg", drawing], capture_output=True, check=True).stdout
    texts = [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert sorted(texts) == sorted([TEXT, ":Car", "#2", TEXT])

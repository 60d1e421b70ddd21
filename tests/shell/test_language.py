import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from graphdb.cli.settings import Settings
from graphdb.cli.shell.completion import ShellCompleter
from graphdb.cli.shell.display import Display
from graphdb.cli.shell.interpreter import Interpreter
from graphdb.cli.shell.session import Session


@pytest.fixture(autouse=True)
def german(empty_directory, script):
    script("""
        CREATE CLASS Vehicle; CREATE CLASS Car EXTENDS Vehicle;
        CREATE (v:Car {name: 'Van', color: 'red'})-[:TOWS {color: 1}]->()
        SET name(v, 'de') = 'Kasten';
        ALTER CLASS Vehicle SET NAME 'Fahrzeug' IN de; ALTER CLASS Vehicle SET NAME 'Fordon' IN sv;
        ALTER CLASS Car SET NAME 'Auto' IN de; ALTER ATTRIBUTE color SET NAME 'Farbe' IN de;
        ALTER RELATIONSHIP TOWS SET NAME 'ZIEHT' IN de;
    """)


@pytest.mark.parametrize(
    "text, shown, hidden",
    [
        ("MATCH p = (:Car)-->() RETURN [{p: p}];", ["Auto", "Kasten", "Farbe", "ZIEHT"], "color"),
        ("MATCH (n:Car) SET n.color = 'blue' RETURN n, n.name;", ["Kasten", "Van"], "Car"),
        ("SHOW CLASSES;", ["Auto", "['Fahrzeug']"], "Vehicle"),
        (":describe Vehicle", ["Fahrzeug", "Auto"], "Car"),
        (":describe Kasten", ["Farbe"], "color"),
        (":tree Vehicle", ["Fahrzeug\n└─ Auto"], "Car"),
        (":tree Van", ["Kasten (:Auto) #1"], "Van"),
        (":language default\nMATCH (n:Auto) RETURN n;", ["Car", "Van"], "Auto"),
    ],
)
def test_names_are_shown_in_the_language(script, text, shown, hidden):
    output = script(f":language DE-at\n{text}").stdout
    assert all(each in output for each in shown) and hidden not in output, output


def test_the_command(script):
    assert "is de-AT; names are in de, sv" in script(":language de-at\n:language").output
    assert "nothing has a name in fr yet" in script(":language fr").output
    assert "expected a language tag" in script(":language German", status=1).output


def test_completion():
    with Session(Settings(), "default", readonly=True) as session:
        completer = ShellCompleter(Interpreter(session, Display("table", interactive=False), {}))

        def offers(text):
            return [
                each.text for each in completer.get_completions(Document(text), CompleteEvent())
            ]

        assert offers("MATCH (n:F") == ["Fahrzeug", "Fordon"]
        assert offers(":language d") == ["de", "default"]
        session.language = "de"
        assert offers("MATCH (n:") == ["Auto", "Fahrzeug"]
        assert offers("MATCH (n:Ve") == ["Vehicle"]

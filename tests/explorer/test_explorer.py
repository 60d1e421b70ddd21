"""The explorer in Chromium, on a real database and server."""

import re

import pytest
from playwright.sync_api import expect

import graphdb
from graphdb.server import Limits, Token
from tests.assistant.stand_in import StandIn
from tests.explorer import samples
from tests.explorer.driver import CY, Explorer, chromium, serving
from tests.explorer.samples import CLASS, KEY, MARKUP, TYPE

SECRET = "a-token-for-the-depot"
WINDOW = {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running in this thread, so it must end with the module.
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def path(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    with graphdb.open(folder / "db", sync=False) as env:
        samples.fleet(env)
        samples.hub(env, 2000)
        samples.odd(env)
        samples.kinds(env, 60)
        samples.repository(env, folder / "shop")
        env.project("empty")
    return folder / "db"


@pytest.fixture(scope="module")
def model():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="module")
def url(path, model):
    with serving(path, project="depot", limits=Limits(rows=600), model=model.model()) as url:
        yield url


@pytest.fixture(scope="module")
def spare():
    """A page is slow to load, so a test that passes leaves its own here for the next."""
    return []


@pytest.fixture
def ui(browser, spare, request):
    """After each test: no request left the origin, and the console has no error."""
    ui = spare.pop() if spare else Explorer(browser.new_page(viewport=WINDOW))
    failures = request.session.testsfailed
    yield ui
    if request.session.testsfailed > failures:
        ui.page.close()
        return
    origin = re.match(r"http://127\.0\.0\.1:\d+/", ui.page.url)[0]
    assert [each for each in ui.requests if not each.startswith(origin)] == []
    assert ui.errors == []
    ui.requests.clear()
    spare.append(ui)


def test_the_first_view_the_tree_and_the_projects(ui, url):
    ui.page.goto(url)
    ui.settle()
    assert {"Van 7", "Harbour", "Northfield Works"} <= set(ui.drawn())
    expect(ui.query).to_have_value(re.compile("^MATCH"))

    vehicles = ui["#classes > li"].filter(has_text="Vehicle")
    expect(vehicles.locator(".entry")).to_have_text(["Vehicle2", "CargoBike1", "Van1"])
    vehicles.locator(".entry").first.click()
    ui.expect_drawn(2)
    assert ui.drawn() == ["Bike 2", "Van 7"]
    ui.press("Subclasses of Vehicle")
    expect(vehicles.get_by_text("CargoBike")).to_be_hidden()
    ui["#filter"].fill("spok")
    expect(ui["#classes .entry"]).to_have_text(["Spoke0"])

    ui["#project"].select_option("empty")
    expect(ui["#empty"]).to_contain_text("This project is empty")
    assert ui.drawn() == []
    assert ui.page.url.endswith("?project=empty")

    ui.page.goto(f"{url}/?project=lost")
    expect(ui["#problem"]).to_contain_text("no project “lost”")


def test_values_lead_to_their_origins(ui, url):
    ui.open(url, "depot").find("door latch")
    assert ui.values() == {"name": "door latch", "color": "redfrom its whole, Van 7"}
    ui.panel.locator("dd").get_by_role("button", name="Van 7").click()
    expect(ui.panel.get_by_role("region", name="MADE_BY")).to_contain_text("Northfield Works")
    assert ui.values()["wheels"] == "4from the class Vehicle"
    ui.panel.locator("dd").get_by_role("button", name="Vehicle").click()
    expect(ui.panel.locator("dl")).to_contain_text("grey")
    ui.press("Back")
    expect(ui.panel.locator("h2")).to_have_text("Van 7")


def test_a_click_expands_a_node_and_draws_no_pair_twice(ui, url):
    ui.open(url, "depot").run("MATCH (n:Van) RETURN n")
    ui.click_node("Van 7")
    ui.expect_drawn(4, 3)
    assert ui.drawn() == ["Harbour", "Northfield Works", "Van 7", "rear door"]
    ui.click_node("Northfield Works")
    ui.expect_drawn(5, 4)
    ui.click_node("Bike 2", button="right")
    ui.expect_drawn(4, 3)
    ui.click_node("Northfield Works")
    ui.expect_drawn(5, 4)


def test_the_editor(ui, url):
    ui.open(url, "depot")
    numbers = "RETURN $n AS n, [$n - 1, -9223372036854775808], {x: 1.0}, null, $s AS s"
    params = '{"n": 9223372036854775807, "s": "9007199254740993"}'
    ui.run(numbers, params)
    expect(ui["#table"]).to_be_visible()
    exact = ["9223372036854775807", "[9223372036854775806, -9223372036854775808]"]
    assert ui.rows() == [[*exact, "{x: 1.0}", "null", "9007199254740993"]]

    for bad, message in ("{n: 1}", "are not JSON"), ("[1]", "must be a JSON object"):
        ui.run("RETURN 1", bad)
        expect(ui["#problem"]).to_contain_text(message)

    ui.run("MATCH (n)\nRETURN '🚲', missing", "")
    expect(ui["#problem mark"]).to_have_text("missing")
    expect(ui["#problem p"]).to_have_text(re.compile(r"^line 2, column 13: [^^]*$"))
    ui.press("Go to line 2, column 13")
    assert ui.query.evaluate("e => e.value.slice(e.selectionStart, e.selectionEnd)") == "missing"
    ui.expect_refusals(400)

    ui.run("MATCH p = (:Maker)<-[:MADE_BY]-(:Van) RETURN p")
    expect(ui["#problem"]).to_be_hidden()
    assert ui.drawn() == ["Northfield Works", "Van 7"]
    assert re.fullmatch(r"\(:Maker \{name: 'Northfield Works'\}\)<?-\[:MA.*", ui.rows()[0][0])

    ui.run("UNWIND range(1, 1000) AS n RETURN n")
    expect(ui["#notice"]).to_contain_text("cut after 600 rows")
    ui.press("Show more (500 left)")
    assert ui.rows() == [[str(n)] for n in range(1, 201)]

    ui.reload()["#history"].select_option(index=6)
    expect(ui.query).to_have_value(numbers)
    expect(ui["#params"]).to_have_value(params)


def test_users_text_stays_text(ui, url):
    def assert_no_markup():
        assert ui["body b, body i, body u, main img, nav img, aside img"].count() == 0

    name = f"needle {MARKUP}"
    ui.open(url, MARKUP)
    assert ui.page.title() == f"{MARKUP} · graphdb"
    ui["#classes .entry"].filter(has_text=CLASS).click()
    ui.expect_drawn(1)
    ui.click_node(name)
    ui.expect_drawn(2, 1)
    assert ui.drawn() == ["__proto__", name]
    assert ui.drawn("edges", "data('label')") == [TYPE]
    inherited = f"{MARKUP}from the class {CLASS}"
    assert ui.values() == {"name": name, "big": "9223372036854775807", KEY: inherited}
    ui.search.fill("needle")
    expect(ui["#hits"]).to_contain_text(name)
    assert_no_markup()

    ui.search.press("Escape")
    ui["#relationships .entry"].filter(has_text=TYPE).click()
    ui.settle()
    assert len(ui.rows()) == 1
    assert name in ui.rows()[0][0]
    ui.run("RETURN '<b>x</b>' AS `<i>c</i>`, {__proto__: 1, nodes: [], relationships: []} AS m")
    assert ui.rows() == [["<b>x</b>", "{__proto__: 1, nodes: [], relationships: []}"]]
    ui.run("RETURN <b>x</b>")
    expect(ui["#problem pre"]).to_have_text("RETURN <b>x</b>")
    assert_no_markup()
    ui.expect_refusals(400)


def test_a_hub_comes_in_pages_and_the_drawing_has_a_cap(ui, url):
    ui.open(url, "hub").run("MATCH (n:Hub) RETURN n")
    for nodes in 26, 51:
        ui.click_node("centre")
        ui.expect_drawn(nodes)
    assert "centre\n+1,950 more" in ui.drawn(field="data('caption')")
    for left in "1,975", "1,950":
        ui.press(f"Show more ({left} left)")
    ui.expect_drawn(76)
    assert len(set(ui.panel.get_by_role("listitem").all_text_contents())) == 75

    ui.run("MATCH (h:Hub)-[r]->(s) RETURN h, r, s LIMIT 550")
    expect(ui["#notice"]).to_contain_text("Drawing 500 of 551 nodes")
    ui.expect_drawn(500, 499)
    ui.find("spoke 1999")
    ui.expect_drawn(2, 1)


def test_a_click_passes_over_neighbours_that_are_drawn(ui, url):
    ui.open(url, "hub").run("MATCH (h:Hub)-[r]->(s) RETURN h, r, s ORDER BY id(s) LIMIT 50")
    ui.click_node("centre")
    ui.expect_drawn(76, 75)


def test_many_classes_differ_in_colour_and_a_hit_among_them_is_legible(ui, url):
    ui.open(url, "kinds")
    assert len(set(ui.drawn(field="style('background-color')"))) == 60
    expect(ui["#legend li"].last).to_have_text("and 52 more")
    ui.find("thing 17")
    ui.page.wait_for_function(f"() => {CY}.zoom() === 0.8")
    place = ui.page.evaluate(f"{CY}.nodes('.chosen').renderedPosition()")
    assert place["x"] == pytest.approx(ui["#canvas"].bounding_box()["width"] / 2, abs=10)
    assert ui.values() == {"name": "thing 17", "remark": "''"}


def test_a_new_database_says_how_to_fill_it(ui, tmp_path):
    graphdb.open(tmp_path / "db").close()
    with serving(tmp_path / "db") as url:
        ui.page.goto(url)
        expect(ui["#empty"]).to_contain_text("This database is empty. Fill it with")
        expect(ui["#classes"]).to_have_text("None")


def test_files_of_syncs_their_text_and_summary(ui, url, model):
    assert ui.open(url, "code").drawn() == ["cart.py", "prices.py"]
    ui.run("RETURN 1")
    ui["#repositories .entry"].click()
    expect(ui["#status"]).to_have_text("2 files of shop, sync 2")
    ui.expect_drawn(2, 1)
    ui["#repositories summary"].click()
    ui.page.get_by_role("checkbox", name="Sync 1").check()
    expect(ui["#status"]).to_have_text("3 files of shop, syncs 1, 2")
    assert ui.page.evaluate(f"{CY}.nodes('[?divergent]').map(n => n.data('node').label)") == [
        "prices.py"
    ]

    ui.page.get_by_role("checkbox", name="Sync 2").uncheck()
    expect(ui["#status"]).to_have_text("3 files of shop, sync 1")
    for label, text in ("old.py", "gone = True\n"), ("prices.py", "gross / 1.2\n"):
        ui.click_node(label)
        ui.press("Show text")
        expect(ui["dialog .text"]).to_be_visible()
        assert ui["dialog .text"].text_content().endswith(text)
        ui.page.keyboard.press("Escape")

    assert model.requests == []
    model.will(MARKUP, "Second thoughts.")
    ui.press("Summarise")
    expect(ui[".summary"]).to_have_text(MARKUP)
    ui.press("Summarise again")
    expect(ui[".summary"]).to_have_text("Second thoughts.")

    ui.run("MATCH (f:Function {name: 'total'}) RETURN f")
    ui.click_node(ui.drawn()[0])
    ui.press("Show text")
    expect(ui["dialog mark"]).to_have_text(["def total():", "return prices.net(1)"])
    ui.press("Close")
    expect(ui["dialog.file"]).to_have_count(0)


# Holds back the answers to requests made meanwhile, complete, so that no abort can stop them.
HOLD = """() => {
    const real = window.fetch, held = [];
    const gate = new Promise(open => window.release = () => { open(); return Promise.all(held); });
    window.resume = () => { window.fetch = real; return Promise.all(held); };
    window.fetch = (url, options) => {
        const text = real(url, {...options, signal: null}).then(answer => answer.text());
        held.push(text);
        return Promise.resolve({ok: true, status: 200, text: () => gate.then(() => text)});
    };
}"""


def test_a_late_answer_never_replaces_a_newer_one(ui, url):
    def overtake(slow, quick):
        ui.page.evaluate(HOLD)
        slow()
        assert ui.page.evaluate("resume()") != []
        quick()
        ui.page.evaluate("release().then(() => new Promise(requestAnimationFrame))")

    def start_query():
        ui.query.fill("RETURN 'late'")
        ui.press("Run")

    def seek(text):
        ui.search.fill(text)
        ui.search.press("ArrowDown")

    def seek_harbour():
        seek("harbour")
        expect(ui["#hits"]).to_contain_text("Harbour")

    def choose_depot():
        ui["#project"].select_option("depot")
        ui.settle()
        expect(ui["#classes"]).to_contain_text("Vehicle")

    ui.open(url, "depot")
    overtake(lambda: ui.click_node("Van 7"), lambda: ui.find("mill"))
    expect(ui.panel.locator("h2")).to_have_text("Old Mill")
    overtake(lambda: seek("bike"), seek_harbour)
    expect(ui["#hits"]).not_to_contain_text("Bike")
    overtake(start_query, lambda: ui.run("RETURN 'new'"))
    assert ui.rows() == [["new"]]
    overtake(start_query, lambda: ui.press("Stop"))
    assert ui.rows() == [["new"]]
    overtake(lambda: ui["#project"].select_option("hub"), choose_depot)
    assert "Van 7" in ui.drawn()
    expect(ui["#classes"]).not_to_contain_text("Spoke")


def test_the_keyboard_the_theme_and_a_narrow_window(ui, url):
    keys = ui.open(url, "depot").page.keyboard
    ui["#canvas"].press("/")
    expect(ui.search).to_be_focused()
    ui.run("MATCH (n:Van) RETURN n")
    ui["#canvas"].press("ArrowRight")
    expect(ui["#spoken"]).to_have_text("Van 7, Van")
    keys.press("Enter")
    ui.expect_drawn(4)
    keys.press("Delete")
    ui.expect_drawn(3, 0)
    ui["#graph-tab"].press("ArrowRight")
    expect(ui["#table"]).to_be_visible()
    nameless = r"(?m)^\s*- '?(button|textbox|searchbox|combobox|checkbox|tab)(:| \[|$)"
    assert not re.search(nameless, ui["body"].aria_snapshot())

    def colours():
        page = "getComputedStyle(document.body).color.replaceAll(' ', '')"
        return ui.page.evaluate(f"[{page}, {CY}.nodes()[0].style('color')]")

    light = colours()
    ui.press("Dark theme")
    dark = colours()
    assert light[0] == light[1] != dark[0] == dark[1]
    ui.reload()
    assert colours() == dark

    ui.page.set_viewport_size({"width": 360, "height": 700})
    ui.find("van")
    assert ui.page.evaluate("document.documentElement.scrollWidth") == 360
    ui.page.set_viewport_size(WINDOW)


def test_a_token_is_asked_for_until_it_is_right(ui, path):
    with serving(path, tokens=[Token(SECRET, "depot")]) as url:
        ui.page.goto(url)
        for token, remark in ("wrong", "kept in this tab"), (SECRET, "was refused"):
            expect(ui["#refusal"]).to_contain_text(remark)
            ui["#token"].fill(token)
            ui["#token"].press("Enter")
        ui.settle()
        expect(ui["#project option"]).to_have_text(["depot"])
        assert "Van 7" in ui.reload().drawn()
        assert not any(SECRET in each for each in ui.requests)
        assert SECRET not in ui.page.evaluate("JSON.stringify(localStorage)")
        ui.expect_refusals(401)

    ui.run("RETURN 1")
    expect(ui["#problem"]).to_contain_text("The service doesn't answer")
    ui.errors.remove("Failed to load resource: net::ERR_CONNECTION_REFUSED")

"""A real server, Chromium, and the explorer as a user works it."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from graphdb.server import create_app
from tests.server.serving import listening

# Without these, Chromium calls its maker's hosts as it starts.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
CY = "document.getElementById('canvas')._cyreg.cy"

expect.set_options(timeout=30_000)  # Only a failing test waits for it.


@contextmanager
def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if found is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the explorer's tests need chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=FLAGS)
        yield browser
        browser.close()


def serving(path, **options):
    return listening(create_app(path, **options))


class Explorer:
    """A page, with a record of its requests and of the errors in its console."""

    def __init__(self, page):
        self.page, self.requests, self.errors = page, [], []
        self.panel = page.get_by_role("complementary", name="Node")
        self.query = page.get_by_role("textbox", name="Query")
        self.search = page.get_by_role("combobox", name="Search")
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note)

    def _note(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, url, project):
        """Loading the page is the slowest step, so one that is there only changes its project."""
        if self.page.url.startswith(f"{url}/"):
            self["#project"].select_option(project)
        else:
            self.page.goto(f"{url}/?{urlencode({'project': project})}")
        self.settle()
        return self

    def reload(self):
        self.page.reload()
        self.settle()
        return self

    def settle(self):
        self.page.wait_for_function(
            "() => /^\\d/.test(document.getElementById('status').textContent)"
            " || !document.getElementById('problem').hidden"
        )

    def run(self, text, params=None):
        self.query.fill(text)
        if params is not None:
            if self["#params"].is_hidden():
                self.press("Parameters")
            self["#params"].fill(params)
        self.page.keyboard.press("Control+Enter")
        self.settle()

    def find(self, text):
        self.search.fill(text)
        self.search.press("Enter")
        expect(self.panel.get_by_role("heading", name="Values")).to_be_visible()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def rows(self):
        return self["#table tbody tr"].evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )

    def values(self):
        names, values = (self.panel.locator(tag).all_text_contents() for tag in ("dt", "dd"))
        return dict(zip(names, values, strict=True))

    def drawn(self, part="nodes", field="data('node').label"):
        return sorted(self.page.evaluate(f"{CY}.{part}().map(each => each.{field})"))

    def click_node(self, label, **options):
        place = self.page.evaluate(
            f"""async label => {{
                // The canvas follows a change of its size in the next frame.
                for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
                return {CY}.nodes().filter(n => n.data('node').label === label).renderedPosition();
            }}""",
            label,
        )
        self["#canvas"].click(position=place, **options)

    def expect_drawn(self, nodes, edges=None):
        rest = "" if edges is None else f" {edges:,} relationship"
        self.page.wait_for_function(
            "start => document.getElementById('drawn').textContent.startsWith(start)",
            arg=f"{nodes} node{'s' * (nodes != 1)},{rest}",
        )

    def expect_refusals(self, status):
        """Chromium logs each answer that is an error. Takes those out, and wants at least one."""
        others = [each for each in self.errors if f"status of {status}" not in each]
        assert others != self.errors
        self.errors[:] = others

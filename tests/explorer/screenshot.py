"""Makes docs/explorer.png from the example fleet: `make screenshot`."""

import tempfile
from pathlib import Path

import graphdb
from tests.explorer import samples
from tests.explorer.driver import Explorer, chromium, serving

TARGET = Path(__file__).parents[2] / "docs" / "explorer.png"


def main():
    with tempfile.TemporaryDirectory() as folder:
        with graphdb.open(Path(folder, "db")) as env:
            samples.fleet(env)
        with serving(Path(folder, "db")) as url, chromium() as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 680})
            explorer = Explorer(page).open(url, "depot")
            explorer.click_node("Bike 2")
            explorer.panel.get_by_role("heading", name="Values").wait_for()
            page.mouse.move(0, 0)
            page.wait_for_timeout(300)  # Cytoscape sharpens its labels over some frames.
            page.screenshot(path=TARGET)


if __name__ == "__main__":
    main()

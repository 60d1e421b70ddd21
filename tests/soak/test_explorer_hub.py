"""The explorer on a hub of 100,000 neighbours beside one of 1,000. It asserts only the answers."""

import statistics

import pytest

import graphdb
from tests.explorer import samples
from tests.explorer.driver import Explorer, chromium, serving
from tests.soak.support import FULL

# Milliseconds from the release of the mouse to the frame after the drawing has changed.
STOPWATCH = """() => {
    window.laps = [];
    let start;
    addEventListener("pointerup", event => start = event.timeStamp, true);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(
        () => laps.push(performance.now() - start)
    ))).observe(document.getElementById("drawn"), {childList: true});
}"""


@pytest.mark.skipif(not FULL, reason="it only measures; tests/explorer checks a smaller hub")
def test_a_click_on_a_hub(tmp_path):
    medians = []
    with chromium() as browser:
        for size in 1000, 100_000:
            with graphdb.open(tmp_path / str(size)) as env:
                samples.hub(env, size)
            with serving(tmp_path / str(size)) as url:
                ui = Explorer(browser.new_page()).open(url, "hub")
                ui.run("MATCH (n:Hub) RETURN n")
                ui.page.evaluate(STOPWATCH)
                for page in range(1, 21):
                    ui.click_node("centre")
                    ui.expect_drawn(min(1 + 25 * page, 500))
                    ui.page.wait_for_function("count => laps.length >= count", arg=page)
                assert "The drawing is full" in ui["#notice"].text_content()
                assert ui.errors == []
                laps = ui.page.evaluate("laps")
                ui.page.close()
            medians.append(statistics.median(laps))
            print(f"\n{size:,} neighbours: median {medians[-1]:.0f} ms, worst {max(laps):.0f} ms")
    print(f"ratio {medians[1] / medians[0]:.2f}")

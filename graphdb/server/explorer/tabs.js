// The switch between the graph and the table.

import { byId } from "./dom.js";

const VIEWS = ["graph", "table"];

export function showView(chosen) {
  for (const view of VIEWS) {
    byId(view).hidden = view !== chosen;
    byId(`${view}-tab`).ariaSelected = view === chosen;
    byId(`${view}-tab`).tabIndex = view === chosen ? 0 : -1;
  }
}

export function setUpTabs() {
  VIEWS.forEach((view, at) => {
    const tab = byId(`${view}-tab`);
    tab.addEventListener("click", () => showView(view));
    tab.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
      showView(VIEWS[1 - at]);
      byId(`${VIEWS[1 - at]}-tab`).focus();
    });
  });
}

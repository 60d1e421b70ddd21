// The repositories of a project, each with a choice of the syncs whose files are drawn.

import { button, byId, clipped, counter, element, fill, paged } from "./dom.js";

const PAGE_SYNCS = 10;

/** `showFiles` is called with a repository's name and the ids of its ticked syncs. */
export function showSyncs(syncs, showFiles) {
  const repositories = new Map();
  for (const sync of syncs.toSorted((a, b) => b.sync_id - a.sync_id)) {
    if (!repositories.has(sync.repository)) repositories.set(sync.repository, []);
    repositories.get(sync.repository).push(sync);
  }
  fill(
    byId("repositories"),
    [...repositories].map(([name, own]) => repository(name, own, showFiles)),
  );
  byId("history-section").hidden = !repositories.size;
}

function repository(name, syncs, showFiles) {
  const ticked = new Set([syncs[0].sync_id]);
  const show = () => showFiles(name, ticked.size ? [...ticked] : [syncs[0].sync_id]);

  function choice({ sync_id, started_at, git_ref }) {
    const box = element("input", { type: "checkbox", checked: ticked.has(sync_id) && "" });
    box.addEventListener("change", () => {
      if (box.checked) ticked.add(sync_id);
      else ticked.delete(sync_id);
      show();
    });
    const when = new Date(started_at).toLocaleString([], {
      dateStyle: "short",
      timeStyle: "short",
    });
    return element(
      "label",
      { class: "row note" },
      box,
      clipped(`Sync ${sync_id}, ${git_ref ?? when}`),
    );
  }

  const list = element("div");
  const more = paged(list, syncs, PAGE_SYNCS, choice);
  const entry = button(
    { class: "plain entry row" },
    show,
    clipped(name),
    counter(syncs[0].file_count),
  );
  return element(
    "div",
    {},
    element("div", { class: "row tree" }, element("span", { class: "twist" }), entry),
    element("details", {}, element("summary", { class: "note" }, "Syncs"), list, more),
  );
}

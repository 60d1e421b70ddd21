// A file's text and its summary.

import { getNode, Latest } from "./api.js";
import { button, counted, element, failure, fill, note, paged } from "./dom.js";

const PAGE_LINES = 2000;

/** The panel's part for a file. Its requests end with the panel's `latest` task. */
export function fileSection(node, latest) {
  const summary = element("div", { "aria-live": "polite" });
  const ask = button({}, summarise, "Summarise");
  let force = false;

  // A summary may cost a call to a model, so it waits to be asked for.
  async function summarise() {
    if (ask.ariaDisabled === "true") return;
    ask.ariaDisabled = true;
    fill(summary, note("Asking the model…"));
    await latest.join(
      async (signal) => {
        const answer = await getNode(node.id, "summary", { force }, signal);
        fill(
          summary,
          element("p", { class: "summary" }, answer.summary),
          answer.cached && note("From the cache."),
        );
        ask.textContent = "Summarise again";
        force = true;
      },
      (error) => fill(summary, failure(error)),
    );
    ask.ariaDisabled = false;
  }

  return [
    element("h3", {}, "File"),
    element(
      "div",
      { class: "bar" },
      button({}, () => showText(node), "Show text"),
      ask,
    ),
    summary,
  ];
}

function showText({ id, label, syncId }) {
  const latest = new Latest();
  const title = element("h2", { class: "clipped" }, label);
  const heading = element(
    "div",
    { class: "row" },
    title,
    button({}, () => dialog.close(), "Close"),
  );
  const dialog = element(
    "dialog",
    { class: "file", "aria-label": label },
    heading,
    note("Loading…"),
  );
  dialog.addEventListener("close", () => {
    latest.cancel();
    dialog.remove();
  });
  document.body.appendChild(dialog).showModal();
  latest.start(
    async (signal) => {
      const file = await getNode(id, "file", { sync_id: syncId }, signal);
      title.textContent = file.path;
      dialog.lastChild.replaceWith(...listing(file));
      dialog.querySelector("mark")?.scrollIntoView({ block: "center" });
    },
    (error) => dialog.lastChild.replaceWith(failure(error)),
  );
}

function listing({ content, binary, truncated, sync_id, line, end_line }) {
  if (binary) return [note("This file is not text.")];
  const lines = content.replace(/\r?\n$/, "").split(/\r?\n/);
  const numbers = element("pre", { class: "numbers", "aria-hidden": "true" });
  const text = element("pre", { class: "text" });
  const more = paged(text, [...lines.keys()], PAGE_LINES, (at) => {
    numbers.append(`${at + 1}\n`);
    const isOwn = line && at + 1 >= line && at + 1 <= (end_line ?? line);
    return isOwn ? element("mark", {}, `${lines[at]}\n`) : `${lines[at]}\n`;
  });
  while (!more.hidden && text.childNodes.length < line) more.click();
  const remarks = [
    `${counted(content ? lines.length : 0, "line")}${sync_id ? `, from sync ${sync_id}` : ""}.`,
    truncated ? " The file is longer than this." : "",
  ];
  return [
    element("div", { class: "listing", tabindex: 0 }, numbers, text),
    note(remarks, " ", more),
  ];
}

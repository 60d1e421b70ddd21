// What fills the middle of the page: a query's result, a repository's files, or one node.

import * as api from "./api.js";
import { SOME_NODES, SOME_PAIRS } from "./cypher.js";
import { byId, counted } from "./dom.js";
import { placeOf, setQuery } from "./editor.js";
import * as graph from "./graph.js";
import { clearMessages, showNotices, showProblem, showStatus } from "./messages.js";
import { closePanel, showNode } from "./panel.js";
import { clearTable, showTable } from "./table.js";
import { showView } from "./tabs.js";

const latest = new api.Latest();
let prefersTable = false;

export function setUpResults() {
  byId("stop").addEventListener("click", () => {
    stop("Stopped waiting.");
    byId("query").focus();
  });
  byId("clear").addEventListener("click", () => {
    clearMessages();
    graph.draw([], []);
    byId("canvas").focus();
  });
}

export function clearResults() {
  stop("");
  clearMessages();
  closePanel();
  clearTable();
  graph.draw([], []);
}

export function runQuery(text, params = "") {
  return load(
    async (signal) => {
      const started = performance.now();
      const result = await api.query(text, params, signal);
      showResult(result, Math.round(performance.now() - started));
    },
    (error) => showProblem(withoutExcerpt(error), ...placeOf(error, text)),
  );
}

/** Runs a query of the page's own, and leaves it in the editor to be changed. */
export function offerQuery(text) {
  setQuery(text);
  return runQuery(text);
}

/** Files, or else some relationships, or else some nodes. It leaves alone what the user typed. */
export function showFirstView(latestSync) {
  return load(async (signal) => {
    const sync = await latestSync;
    signal.throwIfAborted();
    if (sync) return drawFiles(sync.repository, [sync.sync_id], signal);
    for (const text of [SOME_PAIRS, SOME_NODES]) {
      const result = await api.query(text, "", signal);
      if (!result.rows.length) continue;
      if (["", SOME_PAIRS, SOME_NODES].includes(byId("query").value)) setQuery(text);
      return showResult(result);
    }
    showStatus("");
    showEmpty("project");
  }, showProblem);
}

export function showEmpty(what) {
  const advice = "Fill it with “graphdb import” or “graphdb code index”, and reload this page.";
  graph.draw([], [], `This ${what} is empty. ${advice}`);
}

export function showFiles(repository, syncIds) {
  return load((signal) => drawFiles(repository, syncIds, signal), showProblem);
}

/** Shows a node with its neighbours: where it is if it is drawn, and otherwise by itself. */
export async function openNode(node) {
  if (!byId("stop").hidden) stop("");
  showView("graph");
  if (!graph.isDrawn(node.id)) {
    clearResults();
    graph.draw([node], []);
  }
  await showNode(node, { expand: true });
  graph.closeIn(node.id);
}

async function drawFiles(repository, syncIds, signal) {
  const merged = await api.get("graph", { sync_ids: syncIds, limit: graph.MAX_NODES }, signal);
  const [nodes, edges] = unwrapped(merged.elements);
  const files = nodes.map((file) => ({ ...file, syncId: file.latest_sync_id }));
  const rows = files.map((file) => [file.path, file.loaded_sync_ids, file.divergent]);
  closePanel();
  showTable({ columns: ["path", "syncs", "differs"], rows });
  showView("graph");
  showNotices(
    merged.truncated &&
      "Not all of it fits. Files that differ come first, then the best connected.",
    graph.draw(files, edges),
    files.some((file) => file.divergent) && "A diamond is a file that differs between these syncs.",
  );
  const syncs = `sync${syncIds.length > 1 ? "s" : ""} ${merged.loaded_sync_ids.join(", ")}`;
  showStatus(`${counted(files.length, "file")} of ${repository}, ${syncs}`);
}

/** The message ends by pointing at the place as a terminal would, which the page does better. */
function withoutExcerpt({ message }) {
  return { message: message.replace(/\n {2}[^\n]*\n +\^$/, "") };
}

function unwrapped({ nodes, edges }) {
  return [nodes, edges].map((part) => part.map(({ data }) => data));
}

function showResult(result, milliseconds) {
  const { rows, truncated, truncated_by, warnings } = result;
  const [nodes, edges] = unwrapped(result.elements);
  closePanel();
  showTable(result, showNode);
  // Nodes are drawn, unless the user has turned from a drawing to its table.
  if (!graph.isEmpty()) prefersTable = byId("graph").hidden;
  showView(nodes.length && !prefersTable ? "graph" : "table");
  showNotices(
    truncated &&
      `The result was cut after ${counted(rows.length, "row")}, at the service's limit on ${truncated_by}.`,
    graph.draw(nodes, edges, "This result has no nodes to draw."),
    ...warnings,
  );
  showStatus(
    counted(rows.length, "row") + (milliseconds === undefined ? "" : ` in ${milliseconds} ms`),
  );
}

function load(task, onError) {
  clearMessages();
  showStatus("Running…");
  byId("stop").hidden = false;
  byId("editor").scrollIntoView({ block: "nearest" }); // In a narrow window, the tree is far below.
  return latest.start(
    async (signal) => {
      await task(signal);
      byId("stop").hidden = true;
    },
    (error) => {
      stop("");
      onError(error);
    },
  );
}

function stop(status) {
  latest.cancel();
  byId("stop").hidden = true;
  showStatus(status);
}

// Joins the parts of the explorer, and opens a project.

import { get, getAll, Latest, useProject } from "./api.js";
import { forgetColours } from "./colours.js";
import { instancesOf, pairsOf } from "./cypher.js";
import { byId, element, fill } from "./dom.js";
import { setUpEditor } from "./editor.js";
import { restyle, setUpGraph } from "./graph.js";
import { showProblem } from "./messages.js";
import { setUpOntology, showOntology } from "./ontology.js";
import { setUpPanel, showNode } from "./panel.js";
import * as results from "./results.js";
import { closeSearch, setUpSearch } from "./search.js";
import { showSyncs } from "./syncs.js";
import { setUpTabs } from "./tabs.js";
import { setUpTheme } from "./theme.js";

const NO_ONTOLOGY = { classes: [], relationships: [] };
const chooser = byId("project");
const latest = new Latest();
const showClass = (name) => results.offerQuery(instancesOf(name));
const showRelationship = (name) => results.offerQuery(pairsOf(name));

function openProject(name) {
  useProject((chooser.value = name));
  document.title = `${name} · graphdb`;
  history.replaceState(null, "", `?${new URLSearchParams({ project: name })}`);
  closeSearch();
  forgetColours();
  results.clearResults();
  showOntology(NO_ONTOLOGY);
  showSyncs([]);
  latest.cancel();
  results.showFirstView(fillSidebar());
}

/** Resolves to the latest complete sync, if any, once the classes have their colours. */
async function fillSidebar() {
  let syncs = [];
  await Promise.all([
    latest.join(async (signal) => showOntology(await get("ontology", {}, signal)), showProblem),
    latest.join(async (signal) => {
      syncs = (await getAll("syncs", { limit: 1000 }, signal)).filter(
        ({ status }) => status === "complete",
      );
      showSyncs(syncs, results.showFiles);
    }, showProblem),
  ]);
  return syncs.at(-1);
}

async function listProjects(signal) {
  const first = await get("projects", {}, signal);
  const cursor = first.next_cursor;
  const names = first.items.concat(cursor ? await getAll("projects", { cursor }, signal) : []);
  fill(
    chooser,
    names.map((name) => element("option", { value: name }, name)),
  ).hidden = !names.length;
  const wanted = new URLSearchParams(location.search).get("project");
  if (!names.length) results.showEmpty("database");
  else if (wanted === null) openProject(names.includes(first.default) ? first.default : names[0]);
  else if (names.includes(wanted)) openProject(wanted);
  else {
    chooser.selectedIndex = -1;
    useProject(wanted);
    throw new Error(`There is no project “${wanted}” here. Choose another.`);
  }
}

setUpTheme(restyle);
setUpTabs();
setUpEditor(results.runQuery);
setUpOntology({ showClass, showRelationship });
setUpSearch(results.openNode);
setUpPanel({ showClass });
setUpGraph({ select: showNode, expand: (node) => showNode(node, { expand: true }) });
results.setUpResults();
results.clearResults();
showOntology(NO_ONTOLOGY);
chooser.addEventListener("change", () => openProject(chooser.value));
latest.start(listProjects, showProblem);

// The class tree and the list of relationships, with their counts.

import { colourOf, dot } from "./colours.js";
import { button, byId, clipped, counter, element, fill, paged } from "./dom.js";

const PAGE_ENTRIES = 200;
const OPEN_UP_TO = 60; // A tree of more classes starts with its branches closed.
const byName = (a, b) => a.name.localeCompare(b.name);

let ontology = { classes: [], relationships: [] };
let actions;

/** `showClass` and `showRelationship` are called with the name that was clicked. */
export function setUpOntology({ showClass, showRelationship }) {
  actions = { showClass, showRelationship };
  byId("filter").addEventListener("input", render);
  byId("unused").addEventListener("change", render);
}

export function showOntology({ classes, relationships, part_of }) {
  if (part_of) relationships = [...relationships, part_of];
  const parents = new Set(classes.flatMap((each) => each.parents));
  const leavesFirst = (a, b) => parents.has(a.name) - parents.has(b.name) || b.count - a.count;
  for (const { name } of classes.filter((each) => each.count).sort(leavesFirst)) colourOf(name);
  ontology = { classes: classes.toSorted(byName), relationships: relationships.toSorted(byName) };
  byId("unused").checked = !classes.some((each) => each.count);
  render();
}

function render() {
  const filter = byId("filter").value.trim().toLowerCase();
  const wanted = ({ name, count }) =>
    filter ? name.toLowerCase().includes(filter) : count !== 0 || byId("unused").checked;
  renderClasses(ontology.classes.filter(wanted));
  list(byId("relationships"), ontology.relationships.filter(wanted), relationshipItem);
}

function renderClasses(classes) {
  const subclasses = new Map(classes.map((each) => [each.name, []]));
  for (const each of classes) for (const parent of each.parents) subclasses.get(parent)?.push(each);
  const tops = classes.filter((each) => !each.parents.some((parent) => subclasses.has(parent)));
  // A class stands under each of its parents, so this counts entries and not classes.
  let room = classes.length <= OPEN_UP_TO ? 2 * OPEN_UP_TO : 0;

  function item(cls) {
    const below = subclasses.get(cls.name);
    const branch = element("ul", { hidden: "" });
    function toggle() {
      if (!branch.hasChildNodes()) list(branch, below, item);
      branch.hidden = !branch.hidden;
      twist.ariaExpanded = !branch.hidden;
    }
    const label = { "aria-label": `Subclasses of ${cls.name}`, "aria-expanded": "false" };
    const twist = below.length
      ? button({ class: "plain twist", ...label }, toggle)
      : element("span", { class: "twist" });
    if (below.length && (room -= below.length) >= 0) toggle();
    const style = `plain entry row${cls.abstract ? " abstract" : ""}`;
    const show = () => actions.showClass(cls.name);
    const entry = button(
      { class: style },
      show,
      dot(cls.name),
      clipped(cls.name),
      counter(cls.count),
    );
    return element(
      "li",
      {},
      element("div", { class: "row" }, twist, entry),
      below.length > 0 && branch,
    );
  }

  list(byId("classes"), tops, item);
}

function relationshipItem({ name, count }) {
  const show = () => actions.showRelationship(name);
  const entry = button(
    { class: "plain entry row" },
    show,
    clipped(name),
    count != null && counter(count),
  );
  return element("li", { class: "row" }, element("span", { class: "twist" }), entry);
}

function list(parent, entries, item) {
  if (!entries.length) return fill(parent, element("li", { class: "note" }, "None"));
  const more = paged(fill(parent), entries, PAGE_ENTRIES, item);
  if (more.hidden) return;
  const last = parent.appendChild(element("li", {}, more));
  more.addEventListener("click", () => {
    parent.append(last);
    more.focus();
  });
}

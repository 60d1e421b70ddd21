// A result as a table, a page of rows at a time.

import { dot } from "./colours.js";
import { button, byId, element, fill, note, paged } from "./dom.js";
import { isNode, shown } from "./values.js";

const PAGE_ROWS = 100;
const NODE_PREVIEW_LENGTH = 60;

export function showTable({ columns, rows, elements }, open) {
  const known = new Map(elements?.nodes.map(({ data }) => [data.id, data]));

  function cell(value) {
    const node = isNode(value) && known.get(`${value.kind === "instance" ? "" : "c"}${value.nref}`);
    if (!node) return element("td", {}, shown(value));
    const link = button({ class: "link" }, () => open(node), dot(node.classes[0]), node.label);
    return element("td", {}, link, note(shown(value, NODE_PREVIEW_LENGTH)));
  }

  const body = element("tbody");
  const more = paged(body, rows, PAGE_ROWS, (row) => element("tr", {}, row.map(cell)));
  const head = element(
    "tr",
    {},
    columns.map((name) => element("th", { scope: "col" }, name)),
  );
  const table = element("table", {}, element("thead", {}, head), body);
  fill(byId("table"), table, more, !rows.length && note("No rows.")).scrollTo(0, 0);
}

export function clearTable() {
  fill(byId("table"), note("Run a query to see its rows."));
}

// A node's neighbours, a page at a time: in the drawing by a click, and in the panel by relationship.

import { getNode } from "./api.js";
import { dot } from "./colours.js";
import { button, clipped, counter, digits, element, failure, fill } from "./dom.js";
import * as graph from "./graph.js";

export const PAGE = 25;
const BESIDE_OTHERS = 8; // A list starts short, so that the next is in view.

const pageOf = (id, options, signal) =>
  getNode(id, "neighbours", { limit: PAGE, ...options }, signal);

function drawAround(id, neighbours) {
  return graph.add(
    neighbours.map(({ node }) => node),
    neighbours.map(({ edge }) => edge),
    id,
  );
}

/** Draws the next page of a node's neighbours that has something new. `details` have the first. */
export async function drawNextPage(details, signal) {
  const { id, groups } = details;
  const progress = graph.scratch(id);
  const total = groups.reduce((sum, { count }) => sum + count, 0);
  while (progress && progress.cursor !== null) {
    const page = progress.cursor ? await pageOf(id, { cursor: progress.cursor }, signal) : details;
    if (!graph.isDrawn(id)) return;
    const isNew = page.neighbours.some(({ edge }) => !graph.hasEdge(edge.id));
    const hadRoom = !isNew || drawAround(id, page.neighbours);
    if (hadRoom) progress.cursor = page.next_cursor;
    graph.setTotal(id, progress.cursor === null ? 0 : total);
    if (isNew) return;
  }
}

/** The panel's lists. A further page of one is drawn too, if the node is. */
export function neighbourLists(details, latest, open) {
  return details.groups.map(({ type, count }) => {
    const list = element("ul");
    const problem = element("div");
    const more = button({ class: "link" }, load);
    let cursor = null;
    let busy = false;

    function item(neighbour) {
      const { node } = neighbour;
      function follow() {
        if (graph.isDrawn(details.id)) drawAround(details.id, [neighbour]);
        open(node);
      }
      return element(
        "li",
        { class: "row" },
        dot(node.classes[0]),
        button({ class: "link clipped", title: node.label }, follow, node.label),
      );
    }

    function append(neighbours) {
      list.append(...neighbours.map(item));
      more.hidden = list.childElementCount >= count;
      more.textContent = `Show more (${digits(count - list.childElementCount)} left)`;
    }

    async function load() {
      if (busy) return;
      busy = true;
      await latest.join(
        async (signal) => {
          // The first neighbours came in a page of all types, whose cursor is not this type's.
          const limit = PAGE + (cursor ? 0 : list.childElementCount);
          const page = await pageOf(details.id, { type, cursor, limit }, signal);
          if (!cursor) fill(list);
          fill(problem);
          append(page.neighbours);
          cursor = page.next_cursor;
          more.hidden = cursor === null;
          if (more.hidden) list.lastChild?.lastChild.focus();
          if (graph.isDrawn(details.id)) drawAround(details.id, page.neighbours);
        },
        (error) => fill(problem, failure(error)),
      );
      busy = false;
    }

    const first = details.neighbours.filter((neighbour) => neighbour.type === type);
    append(details.groups.length > 1 ? first.slice(0, BESIDE_OTHERS) : first);
    const heading = element("h4", { class: "row" }, clipped(type), counter(count));
    return element("section", { class: "group", "aria-label": type }, heading, list, problem, more);
  });
}

// How nodes and edges look. Selectors are constants: users' text only ever arrives as data.

import { byId } from "./dom.js";

/** A canvas can't read CSS variables, so the colours are taken from elements that use them. */
export function graphStyle() {
  const { color: text, backgroundColor: page } = getComputedStyle(document.body);
  const muted = getComputedStyle(byId("status")).color;
  const accent = getComputedStyle(byId("run")).backgroundColor;
  const lettering = { "font-family": "system-ui, sans-serif", "min-zoomed-font-size": 6 };
  const styles = {
    node: {
      ...lettering,
      label: "data(caption)",
      width: 26,
      height: 26,
      "background-color": "data(colour)",
      color: text,
      "font-size": 13,
      "text-valign": "bottom",
      "text-margin-y": 4,
      "text-wrap": "wrap",
      "text-outline-color": page,
      "text-outline-width": 2,
      "text-events": "yes",
    },
    "node[?divergent]": { shape: "diamond", width: 34, height: 34 },
    "node[?ofOntology]": { shape: "round-rectangle" },
    "node.chosen": {
      "text-margin-y": 8,
      "outline-color": accent,
      "outline-width": 3,
      "outline-offset": 3,
      "font-weight": "bold",
      "z-index": 1,
    },
    edge: {
      ...lettering,
      width: 1.2,
      "curve-style": "bezier",
      "line-color": muted,
      "line-opacity": 0.55,
      "target-arrow-color": muted,
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.9,
      color: muted,
      "font-size": 9,
      "text-rotation": "autorotate",
      "text-background-color": page,
      "text-background-opacity": 1,
      "text-background-padding": 1,
    },
    // Lines from centre to centre are much cheaper than curves that end at a node's edge.
    "edge.crowded:simple": {
      "curve-style": "haystack",
      "haystack-radius": 0,
      "mid-target-arrow-shape": "triangle",
      "mid-target-arrow-color": muted,
    },
    "edge.named, edge.pointed": { label: "data(caption)" },
    "edge.chosen, edge.pointed": {
      "line-color": accent,
      "line-opacity": 0.9,
      "target-arrow-color": accent,
    },
  };
  return Object.entries(styles).map(([selector, style]) => ({ selector, style }));
}

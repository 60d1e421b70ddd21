// A colour for each class, the same in the tree, the graph and the panel.

import { element } from "./dom.js";

const PALETTE = [
  "#4c84e8",
  "#ee9433",
  "#27a88b",
  "#e0607e",
  "#9470dc",
  "#3db4d8",
  "#8fb339",
  "#b9805a",
  "#d56fd0",
  "#dcbb2e",
  "#5c62b8",
  "#d9573f",
];
const NO_CLASS = "#8793a5";
const assigned = new Map();

export const forgetColours = () => assigned.clear();

/** Colours are dealt in turn, so the first classes asked for get the best. */
export function colourOf(name) {
  if (name === undefined) return NO_CLASS;
  if (!assigned.has(name)) assigned.set(name, PALETTE[assigned.size] ?? further(assigned.size));
  return assigned.get(name);
}

/** Darker and paler than the palette by turns, with hues a golden angle apart. */
function further(at) {
  return `hsl(${Math.round(at * 137.5) % 360}, ${at % 2 ? "60%, 38%" : "65%, 72%"})`;
}

export function dot(name) {
  const made = element("span", { class: "dot" });
  made.style.background = colourOf(name);
  return made;
}

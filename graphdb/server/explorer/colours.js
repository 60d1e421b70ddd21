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

/** Colours are dealt in turn, so the first classes asked for differ. */
export function colourOf(name) {
  if (name === undefined) return NO_CLASS;
  if (!assigned.has(name)) assigned.set(name, PALETTE[assigned.size % PALETTE.length]);
  return assigned.get(name);
}

export function dot(name) {
  const made = element("span", { class: "dot" });
  made.style.background = colourOf(name);
  return made;
}

// Building the page. A string only ever becomes a text node or an attribute, never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter((child) => child || child === 0);

/** An element. Attributes and children that are false, null or undefined are left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) made.setAttribute(name, value);
  }
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...present(children));
  return parent;
}

export function button(attributes, action, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", action);
  return made;
}

export const note = (...children) => element("p", { class: "note" }, ...children);
export const failure = (error) => element("p", { class: "failure", role: "alert" }, error.message);
export const clipped = (text) => element("span", { class: "clipped", title: text }, text);
export const digits = (count) => count.toLocaleString("en");
export const counter = (count) => element("span", { class: "count" }, digits(count));
export const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The start of a long text, never ending in half a character. */
export function shortened(text, length) {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Appends `items` to `list` a page at a time. Returns the button that adds the next page. */
export function paged(list, items, size, render) {
  let shown = 0;
  const more = button({ class: "link" }, addPage);
  function addPage() {
    list.append(...items.slice(shown, (shown += size)).map(render));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${digits(Math.max(0, items.length - shown))} left)`;
  }
  addPage();
  return more;
}

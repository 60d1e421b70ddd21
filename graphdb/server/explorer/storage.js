// What the browser remembers. It may refuse, or be full, and the page works without it.

export function recall(key, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(`graphdb.${key}`));
  } catch {
    return null;
  }
}

export function remember(key, value, area = "localStorage") {
  try {
    window[area].setItem(`graphdb.${key}`, JSON.stringify(value));
  } catch {
    // It is forgotten with the page.
  }
}

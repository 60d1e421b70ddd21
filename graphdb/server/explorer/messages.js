// What is said above the result: an error, notices, and a line of status.

import { byId, element, fill } from "./dom.js";

function say(id, ...children) {
  fill(byId(id), ...children).hidden = !byId(id).hasChildNodes();
}

export function showProblem(error, ...extra) {
  say("problem", element("p", {}, error.message), ...extra);
}

export function showNotices(...texts) {
  say(
    "notice",
    texts.filter(Boolean).map((text) => element("p", {}, text)),
  );
}

export function showStatus(text) {
  byId("status").textContent = text;
}

export function clearMessages() {
  say("problem");
  say("notice");
}

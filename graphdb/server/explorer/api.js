// Requests to the service. Each takes a signal, and gives no answer once that is aborted.

import { parse, withParams } from "./json.js";
import { currentToken, replaceToken } from "./token.js";

let project = null;

export function useProject(name) {
  project = name;
}

/** A part of the page that shows one answer at a time: starting a task aborts the one before. */
export class Latest {
  #controller = new AbortController();

  get signal() {
    return this.#controller.signal;
  }

  cancel() {
    this.#controller.abort();
    this.#controller = new AbortController();
  }

  start(task, onError) {
    this.cancel();
    return this.join(task, onError);
  }

  /** Runs a task beside the current one, to be aborted with it. */
  async join(task, onError) {
    const { signal } = this;
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
  }
}

export function get(path, options, signal) {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries({ project, ...options })) {
    for (const value of [values].flat()) if (value != null) search.append(name, value);
  }
  return request(`api/${path}?${search}`, { signal });
}

export function getNode(id, part, options, signal) {
  return get(`graph/nodes/${encodeURIComponent(id)}${part && `/${part}`}`, options, signal);
}

/** The items of every page. */
export async function getAll(path, options, signal) {
  const items = [];
  let { cursor } = options;
  do {
    const page = await get(path, { ...options, cursor }, signal);
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor != null);
  return items;
}

export function query(text, params, signal) {
  const body = withParams({ query: text, project, elements: true }, params);
  const headers = { "Content-Type": "application/json" };
  return request("api/query", { method: "POST", headers, body, signal });
}

async function request(url, options) {
  const token = currentToken();
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  let response, text;
  try {
    response = await fetch(url, { ...options, headers });
    text = await response.text();
  } catch {
    throw new Error("The service doesn't answer. Is “graphdb serve” still running?");
  }
  if (response.status === 401 && (await replaceToken(token))) return request(url, options);
  options.signal.throwIfAborted();
  if (response.ok) return parse(text);
  throw refusal(response, text);
}

function refusal(response, text) {
  try {
    const { detail, line, column } = JSON.parse(text);
    if (typeof detail === "string") return Object.assign(new Error(detail), { line, column });
  } catch {
    // A proxy's page, perhaps.
  }
  return new Error(`The service answered ${response.status} ${response.statusText}`);
}

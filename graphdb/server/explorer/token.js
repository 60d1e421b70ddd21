// The token, which is asked for when the service wants one and kept until the tab closes.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

let token = recall("token", "sessionStorage");
let asking = null;

export const currentToken = () => token;

/** Resolves to whether there is another token to try. Requests refused together share a prompt. */
export async function replaceToken(refused) {
  if (token !== refused) return true;
  asking ??= prompt().finally(() => (asking = null));
  return asking;
}

async function prompt() {
  const dialog = byId("sign-in");
  byId("refusal").textContent = token
    ? "That token was refused. Try another."
    : "It is kept in this tab until you close it.";
  byId("token").value = dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (!dialog.returnValue) return false;
  token = byId("token").value.trim();
  remember("token", token, "sessionStorage");
  return true;
}

// Requests to the server. A refusal carries words for the grader; a lapsed sign-in leads back here.

import { csrfToken } from "../base.js";

const { signInUrl, offline } = document.getElementById("workstation").dataset;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.stale = status === 409;
  }
}

export function withToken(values) {
  const body = new URLSearchParams(values);
  body.set("csrfmiddlewaretoken", csrfToken());
  return body;
}

/** Called after the refusal has been handled, so that the address is that of the unsaved visit. */
function signIn() {
  location.assign(`${signInUrl}?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

export async function post(url, values = {}, { background = false } = {}) {
  const headers = background ? { "X-Background": "1" } : {};
  const request = { method: "POST", body: withToken(values), headers, keepalive: true };
  const response = await fetch(url, request).catch(() => null);
  const answer = await response?.json().catch(() => null);
  // A 403 is an out-of-date CSRF token, after signing in again in another tab.
  if ([401, 403].includes(response?.status)) setTimeout(signIn);
  if (!response?.ok || !answer) throw new Refusal(answer?.error ?? offline, response?.status);
  return answer;
}

// Sends files over a connection that may drop. Every request is safe to repeat.

import { csrfToken } from "../base.js";

const PAUSES = [1, 2, 4, 8, 15]; // seconds; the last repeats until the connection is back
const GATEWAY_FAILURES = [0, 502, 503, 504];
const list = document.getElementById("transfers");
const words = list.dataset;
let underWay = 0;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

function request(url, fields, onProgress) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", url);
    xhr.responseType = "json";
    xhr.setRequestHeader("X-CSRFToken", csrfToken());
    xhr.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    xhr.onloadend = () => resolve(xhr);
    xhr.send(body);
  });
}

// A file that has gone, as when a card is pulled out, fails just as a dropped connection does.
async function requireReadable(file) {
  try {
    await file?.slice(0, 1).arrayBuffer();
  } catch {
    throw new Refusal(words.unreadable);
  }
}

// Resolves to the server's answer, or throws a Refusal whose message is the cause.
export async function send(url, fields, { onProgress, onRetry } = {}) {
  for (let attempt = 0; ; attempt += 1) {
    const { status, response } = await request(url, fields, onProgress);
    if (status >= 200 && status < 300 && response) return response;
    if ([401, 403].includes(status)) throw new Refusal(words.signedOut, status);
    if (!GATEWAY_FAILURES.includes(status)) throw new Refusal(response?.error ?? words.failed, status);
    await requireReadable(fields.file);
    onRetry?.(response?.detail ?? words.retrying);
    const seconds = PAUSES[Math.min(attempt, PAUSES.length - 1)];
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  }
}

export function isWithinLimit(file) {
  return file.size <= Number(words.limit);
}

export function requireWithinLimit(file) {
  if (!isWithinLimit(file)) throw new Refusal(words.tooLarge);
}

// One line in the list of transfers.
export function transfer(name) {
  const item = list.appendChild(document.createElement("li"));
  const text = item.appendChild(document.createElement("span"));
  const tally = item.appendChild(document.createElement("span"));
  tally.setAttribute("aria-hidden", "true"); // the bar says it, without announcing every file
  const bar = item.appendChild(document.createElement("progress"));
  const say = (note) => (text.textContent = note ? `${name}: ${note}` : name);
  bar.setAttribute("aria-label", name);
  item.className = "notice";
  say("");
  return {
    onProgress(share, count = "") {
      bar.value = share;
      tally.textContent = count && ` ${count}`;
      if (text.textContent !== name) say("");
    },
    onRetry: say,
    end(note, tone) {
      if (!note) return item.remove();
      bar.remove();
      item.classList.add(tone);
      say(note);
    },
  };
}

// Asks before the page is left while `work` is still sending.
export async function guarded(work) {
  underWay += 1;
  try {
    return await work();
  } finally {
    underWay -= 1;
  }
}

window.addEventListener("beforeunload", (event) => underWay && event.preventDefault());

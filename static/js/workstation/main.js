// The desk: one visit on screen, the next painted behind it, and the moves from one to the other.

import { listenForKeys } from "../viewer/keys.js";
import { Screen } from "./screen.js";
import { post, withToken } from "./server.js";

const LOOK_AGAIN_MS = 5_000;
const RENEW_MS = 60_000;

const root = document.getElementById("workstation");
const holder = root.querySelector(".screens");
const finished = root.querySelector(".finished");
const part = (name) => root.querySelector(`.desk [data-part="${name}"]`);

let current = null;
let ahead = null;
let loadingAhead = Promise.resolve();
let following = null; // the key of the visit that the server holds for us next
let busy = false;
let active = false;

const desk = { finish, refused, advance };

function say(words, { warning = false, correctUrl = "" } = {}) {
  Object.assign(part("said"), { textContent: words, className: warning ? "warning" : "" });
  Object.assign(part("correct"), { href: correctUrl, hidden: !correctUrl });
  part("correct").toggleAttribute("data-keys-off", !correctUrl);
}

async function load(values, options) {
  const answer = await post(root.dataset.nextUrl, values, options);
  part("waiting").textContent = answer.waiting ?? "";
  return answer.html ? new Screen(answer, holder, desk) : null;
}

function show(screen) {
  const before = current;
  current = screen;
  before?.close();
  finished.hidden = Boolean(screen);
  history.replaceState(null, "", screen?.address ? `?${screen.address}` : location.pathname);
  if (!screen) return void setTimeout(lookAgain, LOOK_AGAIN_MS);
  screen.show(before);
  if (!ahead) loadingAhead = screen.ready.then(() => loadAhead(screen));
}

async function loadAhead(screen) {
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  if (screen !== current || ahead) return;
  const loaded = await load({ after: screen.slot }, { background: true }).catch(() => null);
  if (screen === current && !ahead) ahead = loaded;
  else loaded?.close();
}

function dropAhead() {
  ahead?.close();
  ahead = null;
}

/** Open the visit asked for or, if it has gone, say so and open the next. */
async function open(values = {}, options = {}) {
  try {
    dropAhead();
    show(await load(values, options));
  } catch (error) {
    say(error.message, { warning: true });
    if (error.stale && Object.keys(values).length) await open();
    else show(null);
  }
}

/** A tab that nobody is looking at claims nothing. */
function lookAgain() {
  if (document.hidden) setTimeout(lookAgain, LOOK_AGAIN_MS);
  else if (!current) open({}, { background: true });
}

async function advance() {
  if (!ahead && following && current.painted) await loadingAhead;
  if (!ahead || ahead.key !== following) return open();
  const next = ahead;
  ahead = null;
  return show(next);
}

/** The visit leaves the screen only once the server has stored what was done with it. */
async function finish(url, body) {
  if (busy) return;
  const screen = current;
  busy = screen.leaving = true;
  try {
    body.set("ahead", ahead?.slot ?? "");
    const answer = await post(url, body);
    sessionStorage.removeItem(screen.stash);
    say(answer.said, { correctUrl: answer.correct_url });
    following = answer.next;
    if (answer.feedback) screen.showFeedback(answer.feedback, answer.next_label);
    else await advance();
  } catch (error) {
    screen.leaving = false;
    await refused(error);
  } finally {
    busy = false;
  }
}

/** A visit that changed is loaded afresh, with the grader's ticks; one that has gone gives way. */
async function refused(error) {
  const screen = current;
  if (!error.stale) return screen?.complain(error.message);
  screen.leaving = true;
  await open(Object.fromEntries(new URLSearchParams(screen.address)));
  say(error.message, { warning: true });
  if (current?.address === screen.address) current.complain(error.message);
  return undefined;
}

listenForKeys(() => (busy ? null : root), (key) => current?.lightbox.pan(key));

// Looking at photographs is work: it keeps the claim and the sign-in alive.
for (const type of ["keydown", "pointerdown", "wheel"]) {
  document.addEventListener(type, () => (active = true), { capture: true, passive: true });
}
setInterval(() => {
  if (active && current && !current.leaving) current.save();
  active = false;
}, RENEW_MS);

addEventListener("pagehide", () => {
  if (!root.dataset.releaseUrl || !current) return;
  navigator.sendBeacon(root.dataset.releaseUrl, withToken({ current: current.slot, ahead: ahead?.slot ?? "" }));
});

open(Object.fromEntries(new URLSearchParams(location.search)));

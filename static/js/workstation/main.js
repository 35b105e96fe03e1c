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
let sending = null;
let active = false;

const desk = {
  finish,
  advance,
  async refused(screen, error) {
    await sending;
    await refused(screen, error);
  },
};

function say(words, { warning = false, correctUrl = "" } = {}) {
  Object.assign(part("said"), { textContent: words, className: warning ? "warning" : "" });
  Object.assign(part("correct"), { href: correctUrl, hidden: !correctUrl });
  part("correct").toggleAttribute("data-keys-off", !correctUrl);
}

async function load(values, options) {
  const answer = await post(root.dataset.nextUrl, values, options);
  // A test set loads nothing ahead, and that empty answer says nothing of the count.
  if (answer.waiting || !("after" in values)) part("waiting").textContent = answer.waiting ?? "";
  return answer.html ? new Screen(answer, holder, desk) : null;
}

/** Returns the visit that was in front before. */
function bringForward(screen) {
  const before = current;
  current = screen;
  before?.hide();
  screen?.show(before);
  finished.hidden = Boolean(screen);
  history.replaceState(null, "", screen?.address ? `?${screen.address}` : location.pathname);
  return before;
}

function show(screen) {
  bringForward(screen)?.close();
  if (screen) loadingAhead = loadAhead(screen);
  else setTimeout(lookAgain, LOOK_AGAIN_MS);
}

async function loadAhead(screen) {
  await screen.ready;
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  if (screen !== current || ahead) return;
  const loaded = await load({ after: screen.slot }, { background: true }).catch(() => null);
  if (screen === current && !ahead) ahead = loaded;
  else loaded?.close();
}

function takeAhead() {
  const taken = ahead;
  ahead = null;
  return taken;
}

/** Open the visit asked for or, if it has gone, say so and open the next. */
async function open(values = {}, options = {}) {
  try {
    takeAhead()?.close();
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
  if (ahead && ahead.key === following) show(takeAhead());
  else await open();
}

/** One at a time, so a grader is never more than one visit ahead of what the server has stored. */
async function finish(url, body, { complete = false } = {}) {
  const screen = current;
  await sending;
  if (screen !== current || screen.leaving) return;
  sending = send(screen, url, body, complete).finally(() => (sending = null));
}

/** A complete answer gives way to the next visit at once, and comes back if it is not stored. */
async function send(screen, url, body, complete) {
  screen.leaving = true;
  body.set("ahead", ahead?.slot ?? "");
  const reply = post(url, body);
  const early = complete && screen.slot && ahead?.painted ? takeAhead() : null;
  if (early) {
    say(root.dataset.saving);
    bringForward(early);
  }
  try {
    const answer = await reply;
    sessionStorage.removeItem(screen.stash);
    say(answer.said, { correctUrl: answer.correct_url });
    following = answer.next;
    if (early) {
      screen.close();
      if (early.key === following) loadingAhead = loadAhead(early);
      else await open();
    } else if (answer.feedback) screen.showFeedback(answer.feedback, answer.next_label);
    else await advance();
  } catch (error) {
    screen.leaving = false;
    if (early) {
      ahead = bringForward(screen);
      say(root.dataset.notSaved, { warning: true });
    }
    await refused(screen, error);
  }
}

/** A visit that changed is loaded afresh, with the grader's ticks; one that has gone gives way. */
async function refused(screen, error) {
  if (screen !== current) return undefined;
  if (!error.stale) return screen.complain(error.message);
  screen.leaving = true;
  await open(Object.fromEntries(new URLSearchParams(screen.address)));
  say(error.message, { warning: true });
  if (current?.address === screen.address) current.complain(error.message);
  return undefined;
}

listenForKeys(() => (sending && current?.leaving ? null : root), (key) => current?.lightbox.pan(key));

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

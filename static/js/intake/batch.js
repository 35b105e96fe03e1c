// Sends a day's files, or a ZIP in parts, leaving out whatever the server already has.

import { chosenCamera, onChoice, onDrop } from "./choosing.js";
import { guarded, isWithinLimit, send, transfer } from "./sending.js";

const AT_ONCE = 3;
const BAD_FILE = 422; // noted in the batch by the server; the rest go on
const uploader = document.getElementById("uploader");
const words = uploader.dataset;
let turn = Promise.resolve();
let queued = 0;
let stopped = false;

async function inParallel(items, work) {
  const waiting = [...items].reverse();
  const lane = async () => {
    while (waiting.length) {
      await work(waiting.pop()).catch((refusal) => {
        waiting.length = 0;
        throw refusal;
      });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}

async function sendArchive(batch, { file, path }) {
  const line = transfer(path);
  try {
    const fields = { path, size: file.size, stamp: file.lastModified };
    const { parts, partBytes, missing } = await send(batch.archives, fields, { onRetry: line.onRetry });
    const total = Math.ceil(file.size / partBytes);
    let done = total - missing.length;
    const sendPart = async (number) => {
      const part = file.slice(number * partBytes, (number + 1) * partBytes);
      await send(parts, { number, file: part }, { onRetry: line.onRetry });
      line.onProgress((done += 1) / total);
    };
    // The last goes alone, since its answer is the verdict on the whole archive.
    await inParallel(missing.slice(0, -1), sendPart);
    await inParallel(missing.slice(-1), sendPart);
  } catch (refusal) {
    if (refusal.status !== BAD_FILE) throw refusal;
  } finally {
    line.end();
  }
}

async function sendFiles(batch, chosen) {
  const received = new Set(batch.received.map((signs) => signs.join()));
  const fresh = chosen.filter(({ file, path }) => !received.has([path, file.size, file.lastModified].join()));
  const line = transfer(words.counting);
  let done = chosen.length - fresh.length;
  try {
    await inParallel(fresh, async ({ file, path }) => {
      const fields = isWithinLimit(file) ? { path, file, stamp: file.lastModified } : { path };
      await send(batch.files, fields, { onRetry: line.onRetry });
      line.onProgress((done += 1) / chosen.length, `${done} / ${chosen.length}`);
    });
  } finally {
    line.end();
  }
}

async function sendAll(chosen) {
  const isZip = ({ path }) => /\.zip$/i.test(path);
  const batch = await send(words.url, { camera: chosenCamera() });
  await sendFiles(batch, chosen.filter((entry) => !isZip(entry)));
  for (const archive of chosen.filter(isZip)) await sendArchive(batch, archive);
  return batch.page;
}

// A second drop waits for the first, and the batch opens when both have arrived.
function receive(chosen) {
  if (!chosen.length) return;
  if (!queued) stopped = false;
  queued += 1;
  turn = turn.then(async () => {
    const page = await guarded(() => sendAll(chosen)).catch((refusal) => {
      stopped = true;
      transfer(words.counting).end(`${refusal.message}. ${words.resume}.`, "danger");
    });
    queued -= 1;
    if (!queued && !stopped) location.assign(page);
  });
}

uploader.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-choose]");
  if (button) document.getElementById(button.dataset.choose).click();
});
for (const input of uploader.querySelectorAll("[type=file]")) onChoice(input, receive);
onDrop(receive);

// Uploads photographs to a visit, each as the eye and field of the slot it was given to.

import { chosenCamera, onChoice, onDrop } from "./choosing.js";
import { guarded, requireWithinLimit, send, transfer } from "./sending.js";

const uploader = document.getElementById("uploader");
const input = document.getElementById("files");
let place = {};

function placeOf(element) {
  const { eye = "", field = "" } = element.closest("[data-eye]")?.dataset ?? {};
  return { eye, field };
}

async function upload(file, line, fields) {
  try {
    requireWithinLimit(file);
    const { note } = await send(uploader.dataset.url, { ...fields, file }, line);
    line.end(note, "info");
  } catch (refusal) {
    line.end(refusal.message, "danger");
  }
  document.body.dispatchEvent(new Event("uploaded"));
}

// One at a time, so that the first is being analysed while the next is on its way.
function uploadAll(chosen, where) {
  const fields = { ...where, camera: chosenCamera() };
  const lines = chosen.map(({ file }) => [file, transfer(file.name)]);
  guarded(async () => {
    for (const [file, line] of lines) await upload(file, line, fields);
  });
}

uploader.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-choose]")) return;
  place = placeOf(target);
  input.click();
});
input.addEventListener("cancel", () => (place = {}));
onChoice(input, (chosen) => {
  uploadAll(chosen, place);
  place = {};
});
onDrop((chosen, zone) => uploadAll(chosen, placeOf(zone)));

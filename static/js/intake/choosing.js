// Files from a drop or a chooser, and the camera that this device sits beside.

const REMEMBERED = "sightline.camera";
const camera = document.getElementById("id_camera");

if (camera && !camera.closest("[data-fixed-camera]")) {
  const remembered = localStorage.getItem(REMEMBERED);
  if ([...camera.options].some(({ value }) => value === remembered)) camera.value = remembered;
  camera.addEventListener("change", () => localStorage.setItem(REMEMBERED, camera.value));
}

export function chosenCamera() {
  return camera?.value ?? "";
}

// Hands over what an input was given, as {file, path}, and empties it for the next choice.
export function onChoice(input, receive) {
  input.addEventListener("change", () => {
    const chosen = [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
    input.value = "";
    receive(chosen);
  });
}

async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // A folder is read a hundred entries at a time.
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found.flat();
    for (const child of some) found.push(await walk(child));
  }
}

function highlight(zone) {
  document.querySelector(".dropping")?.classList.remove("dropping");
  zone?.classList.add("dropping");
}

// Hands over what is dropped on a [data-drop], folders opened. A drop elsewhere does nothing.
export function onDrop(receive) {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(event.target.closest("[data-drop]"));
  });
  document.addEventListener("dragleave", () => highlight(null));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    highlight(null);
    const zone = event.target.closest("[data-drop]");
    if (!zone) return;
    const dropped = [...event.dataTransfer.items]
      .filter(({ kind }) => kind === "file")
      .map((item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry?.isDirectory ? walk(entry) : [{ file, path: file.name }];
      });
    receive((await Promise.all(dropped)).flat(), zone);
  });
}

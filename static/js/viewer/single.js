// The viewer outside the workstation. A lone photograph opens with the machine's lesions showing.

import { listenForKeys } from "./keys.js";
import { Lightbox } from "./lightbox.js";

const lightbox = new Lightbox(document.querySelector(".lightbox"));
if (lightbox.panes.length === 1) lightbox.findings();
listenForKeys(() => lightbox.element, (key) => lightbox.pan(key));

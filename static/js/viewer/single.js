// The viewer on a page of its own, with the machine's lesions showing from the start.

import { listenForKeys } from "./keys.js";
import { Lightbox } from "./lightbox.js";

const lightbox = new Lightbox(document.querySelector(".lightbox"));
lightbox.findings();
listenForKeys(() => lightbox.element, (key) => lightbox.pan(key));

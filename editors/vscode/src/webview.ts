// Runs inside the picture's tab.

import { draw, type Picture } from "../../picture";
import type { FromWebview } from "./panel";

const host = acquireVsCodeApi();
const post = (message: FromWebview): void => host.postMessage(message);

let redraw: ((picture: Picture) => void) | undefined;

document.body.style.height = "100vh";
window.addEventListener("message", ({ data }: MessageEvent<Picture>) => {
  if (redraw) redraw(data);
  else redraw = draw(document.body, data, { onOpen: (file, line) => post({ type: "open", file, line }) });
});
post({ type: "ready" });

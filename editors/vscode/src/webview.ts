// Runs inside the picture's tab.

import { draw, type Picture } from "../../picture";
import type { FromWebview } from "./panel";

const host = acquireVsCodeApi();
const post = (message: FromWebview): void => host.postMessage(message);

document.body.style.height = "100vh";
window.addEventListener("message", ({ data }: MessageEvent<Picture>) => {
  draw(document.body, data, (file, line) => post({ type: "open", file, line }));
});
post({ type: "ready" });

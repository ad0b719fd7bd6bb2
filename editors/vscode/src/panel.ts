// The editor tab that holds a picture of the blast radius. webview.ts is its other half.

import * as vscode from "vscode";
import type { Picture, Radius } from "../../picture/model";
import type { Subject } from "./protocol";
import type { Server } from "./server";

export type FromWebview = { type: "ready" } | { type: "open"; file: string; line: number };

/** More than the picture can usefully fold. The nearest symbols are the ones kept. */
const maxSymbols = 2000;

let shown: vscode.WebviewPanel | undefined;

export async function drawRadius(server: Server, extension: vscode.Uri, subject: Subject): Promise<void> {
  const { title, root, subjects } = await server.list({ ...subject, list: "impacted" });
  const symbols = subject.symbol || subject.position ? subjects.map(({ id }) => id) : undefined;
  const radius = await server.execute<Radius>("knockon.blastRadius", { root, symbols, limit: maxSymbols, diagnostics: false });
  const picture: Picture = { changed: subjects, radius };

  const scripts = vscode.Uri.joinPath(extension, "out");
  // The picture is wide, so it goes below the code, or else in place of the one before it.
  const previous = shown;
  if (!previous) await vscode.commands.executeCommand("workbench.action.newGroupBelow");
  const panel = vscode.window.createWebviewPanel("knockon.picture", title, previous?.viewColumn ?? vscode.ViewColumn.Active, {
    enableScripts: true,
    retainContextWhenHidden: true,
    localResourceRoots: [scripts],
  });
  previous?.dispose();
  shown = panel;
  panel.onDidDispose(() => (shown = undefined));
  const { webview } = panel;
  webview.onDidReceiveMessage((message: FromWebview) => {
    if (message.type === "ready") {
      void webview.postMessage(picture);
      return;
    }
    const start = new vscode.Position(message.line - 1, 0);
    const options = { selection: new vscode.Range(start, start), viewColumn: vscode.ViewColumn.One };
    void vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.Uri.parse(root), message.file), options);
  });
  webview.html = `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${webview.cspSource}">
<body><script src="${webview.asWebviewUri(vscode.Uri.joinPath(scripts, "webview.js")).toString()}"></script></body>`;
}

// Wires the server to the view, the status bar and the commands. The extension's own commands are
// named knockon.ui.*, because the server's commands share their namespace.

import * as vscode from "vscode";
import { chooseBase, here, peek, runTests, wholeChange } from "./actions";
import { ChangesView, type Row } from "./changes";
import { isServed } from "./languages";
import { drawRadius } from "./panel";
import { Server } from "./server";
import { StatusBar } from "./status";

/** The view and the status bar are refreshed at most this often, however fast the user types. */
const refreshMs = 150;

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server: Server = new Server(context, {
    "knockon.show": (query) => reportingErrors(() => peek(server, query)),
    "knockon.runTests": (query) => reportingErrors(() => runTests(server, query)),
  });
  running = server;
  const changes = new ChangesView(server);
  const status = new StatusBar(server);

  let timer: NodeJS.Timeout | undefined;
  const refreshSoon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      changes.refresh();
      void status.refresh();
    }, refreshMs);
  };
  const offerMenu = (editor?: vscode.TextEditor): void => {
    void vscode.commands.executeCommand("setContext", "knockon.serves", editor !== undefined && isServed(editor.document));
  };
  offerMenu(vscode.window.activeTextEditor);

  const commands: Record<string, (row?: Row) => unknown> = {
    review: () => vscode.commands.executeCommand("knockon.changes.focus"),
    callers: () => peek(server, { ...here(), list: "callers" }),
    dependents: () => peek(server, { ...here(), list: "dependents" }),
    impacted: () => peek(server, { ...here(), list: "impacted" }),
    tests: () => peek(server, { ...here(), list: "tests" }),
    pictureHere: (row) => drawRadius(server, context.extensionUri, row?.subject ?? here()),
    runTestsHere: (row) => runTests(server, row?.subject ?? here()),
    picture: async () => drawRadius(server, context.extensionUri, await wholeChange(server)),
    runTests: async () => runTests(server, await wholeChange(server)),
    markRadius: async () => {
      await server.execute("knockon.blastRadius", await wholeChange(server));
      await vscode.commands.executeCommand("workbench.actions.view.problems");
    },
    clear: () => server.execute("knockon.clearDiagnostics"),
    base: () => chooseBase(server),
    reindex: () => server.execute("knockon.reindex"),
    restart: () => server.restart(),
    log: () => server.log.show(),
  };

  context.subscriptions.push(
    server,
    changes,
    status,
    { dispose: () => clearTimeout(timer) },
    server.onDidChange(refreshSoon),
    vscode.window.onDidChangeActiveTextEditor(offerMenu),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("knockon.server.path") && server.restart()),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`knockon.ui.${name}`, (row?: Row) => reportingErrors(() => run(row))),
    ),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function reportingErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (error instanceof vscode.CancellationError) return;
    void vscode.window.showErrorMessage(`Knockon: ${error instanceof Error ? error.message : String(error)}`);
  }
}

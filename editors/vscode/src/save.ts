// Saves the edited files, since a test runner reads them from the disk.

import * as vscode from "vscode";

/** How long another save may take. VS Code tells an extension nothing when one fails. */
const otherSaveMs = 10_000;

/**
 * VS Code refuses to save a file while it prepares another save of it, as by running a formatter. The Testing view's
 * buttons start such a save just as they call us. So a refusal is a failure only if the file then stays unsaved.
 */
export async function saveAll(): Promise<void> {
  if (await vscode.workspace.saveAll(false)) return;
  await otherSaves();
  const left = firstUnsaved();
  if (left) throw new Error(`The tests were not run, because ${vscode.workspace.asRelativePath(left.uri)} could not be saved.`);
}

function firstUnsaved(): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ isDirty, isUntitled }) => isDirty && !isUntitled);
}

/** Waits until no file is unsaved, or the time is up. A file that becomes clean counts as changed. */
function otherSaves(): Promise<void> {
  if (!firstUnsaved()) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(finish, otherSaveMs);
    const listener = vscode.workspace.onDidChangeTextDocument(() => firstUnsaved() ?? finish());
  });
}

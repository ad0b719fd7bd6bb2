// Starts a run of mutants. The server tries them, and marks the survivors as diagnostics.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { MutationReport, Subject } from "./protocol";
import { saveAll } from "./save";
import type { Server } from "./server";

export async function mutate(server: Server, subject: Subject): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error("Mutants are run only in a trusted workspace.");
  await saveAll();
  const options = { location: vscode.ProgressLocation.Notification, title: "Knockon", cancellable: true };
  const report = await vscode.window.withProgress(options, async (progress, cancellation) => {
    const token = randomUUID();
    const listener = server.onTestOutput((output) => output.token === token && progress.report({ message: withoutLinks(output.text.trim()) }));
    try {
      return await server.execute<MutationReport>("knockon.mutate", { ...subject, token }, cancellation);
    } catch (error) {
      throw cancellation.isCancellationRequested ? new vscode.CancellationError() : error;
    } finally {
      listener.dispose();
    }
  });
  const message = withoutLinks([`Knockon: ${report.summary}.`, ...(report.warnings ?? [])].join(" "));
  if (report.entries.length === 0) {
    void vscode.window.showInformationMessage(message);
    return;
  }
  void vscode.window.showWarningMessage(message);
  await vscode.commands.executeCommand("workbench.actions.view.problems");
}

/** A notification makes a link of `[a](b)`, which code may spell by chance or to start a command. */
function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

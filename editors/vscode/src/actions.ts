// What happens when a lens, a menu entry or a button is clicked.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Entry, Query, Subject } from "./protocol";
import type { Server } from "./server";

export function locationOf({ uri, range: { start, end } }: Entry): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), new vscode.Range(start.line, start.character, end.line, end.character));
}

/** The symbol at the cursor. */
export function here(): Subject {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Put the cursor in a source file first.");
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

/** The whole change of one working tree. With several, it is the one that the user picks. */
export async function wholeChange(server: Server): Promise<Subject> {
  if (server.folders.size < 2) return {};
  const choices = [...server.folders.keys()].map((root) => ({ label: basename(vscode.Uri.parse(root).fsPath), root }));
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Which working tree?" });
  if (!choice) throw new vscode.CancellationError();
  return { root: choice.root };
}

/** Opens a list as a peek at the place that it is about. */
export async function peek(server: Server, query: Query): Promise<void> {
  const { title, entries, warnings } = await server.list(query);
  const [first] = entries;
  if (!first) {
    void vscode.window.showInformationMessage([`${title}: none.`, ...warnings].join(" "));
    return;
  }
  const { line, character } = query.position ?? first.range.start;
  const anchor = vscode.Uri.parse(query.position && query.uri ? query.uri : first.uri);
  await vscode.commands.executeCommand("editor.action.showReferences", anchor, new vscode.Position(line, character), entries.map(locationOf));
}

/** Runs the selected tests as tasks, one after another, with no shell between their names and the test runner. */
export async function runTests(server: Server, subject: Subject): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error("Tests are run only in a trusted workspace.");
  const { commands, warnings } = await server.list({ ...subject, list: "tests" });
  for (const warning of warnings) void vscode.window.showWarningMessage(warning);
  if (commands.length === 0) void vscode.window.showInformationMessage("No tests to run.");
  for (const [i, { dir, argv, prepares }] of commands.entries()) {
    const [program, ...args] = argv;
    const execution = new vscode.ProcessExecution(program, args, { cwd: dir });
    const task = new vscode.Task({ type: "knockon", dir, argv }, vscode.TaskScope.Workspace, `${program} in ${basename(dir)}`, "knockon", execution);
    task.presentationOptions = { clear: i === 0 };
    const status = await runTask(task);
    if (status === undefined || (prepares && status !== 0)) return; // The user stopped it, or a build failed.
  }
}

/** Runs a task to its end, and gives its exit status if it has one. */
async function runTask(task: vscode.Task): Promise<number | undefined> {
  const listeners: vscode.Disposable[] = [];
  const isOurs = ({ execution }: vscode.TaskEndEvent): boolean => execution.task.source === task.source && execution.task.name === task.name;
  const ended = new Promise<number | undefined>((resolve) => {
    listeners.push(
      vscode.tasks.onDidEndTaskProcess((event) => {
        if (isOurs(event)) resolve(event.exitCode);
      }),
      vscode.tasks.onDidEndTask((event) => {
        if (isOurs(event)) resolve(undefined);
      }),
    );
  });
  try {
    await vscode.tasks.executeTask(task);
    return await ended;
  } finally {
    for (const listener of listeners) listener.dispose();
  }
}

/** Offers the repository's branches and tags, and takes any other revision that is typed. */
export async function chooseBase(server: Server): Promise<void> {
  const subject = await wholeChange(server);
  const refs = await branchesAndTags(subject.root ?? [...server.folders.keys()][0]);
  const choices: (vscode.QuickPickItem & { base?: string })[] = [
    { label: "Default", description: "as configured, or else the default branch", base: "" },
    { label: "HEAD", description: "uncommitted changes only", base: "HEAD" },
    { label: "Another revision…" },
    ...refs.map((base) => ({ label: base, base })),
  ];
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Compare with" });
  const base = choice && (choice.base ?? (await vscode.window.showInputBox({ prompt: "A revision, such as HEAD~3" })));
  if (base !== undefined) await server.execute("knockon.setBase", { ...subject, base });
}

/** The part of the built-in Git extension's API that lists refs. */
interface Git {
  getAPI(version: 1): { getRepository(uri: vscode.Uri): { getRefs(query: { sort: string }): Promise<{ name?: string }[]> } | null };
}

async function branchesAndTags(root: string | undefined): Promise<string[]> {
  const git = vscode.extensions.getExtension<Git & { enabled: boolean }>("vscode.git");
  if (!root || !git?.isActive || !git.exports.enabled) return [];
  const refs = await git.exports.getAPI(1).getRepository(vscode.Uri.parse(root))?.getRefs({ sort: "committerdate" });
  return refs?.flatMap((ref) => ref.name ?? []) ?? [];
}

// Runs tests through VS Code's Testing API. The server starts the runners and reads their output.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { locationOf, nameOf } from "./actions";
import type { Entry, Subject, TestReport, TestResult } from "./protocol";
import { saveAll } from "./save";
import type { Server } from "./server";

/** How a working tree's last run ended, or that it has not yet. */
export interface LastRun {
  state: "running" | "passed" | "failed";
  summary: string;
  /** That of the code which was run. */
  version?: string;
}

export class Tests implements vscode.Disposable {
  /** By root. */
  readonly last = new Map<string, LastRun>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly controller = vscode.tests.createTestController("knockon", "Knockon");
  private readonly profile = this.controller.createRunProfile("Affected tests", vscode.TestRunProfileKind.Run, (request) => this.runAgain(request), false);
  /** The roots whose results the Testing view shows as up to date. */
  private readonly current = new Set<string>();
  /** Runs wait for each other, since two runners in one tree may share files. */
  private queue = Promise.resolve();

  constructor(private readonly server: Server) {}

  dispose(): void {
    this.controller.dispose();
    this.changed.dispose();
  }

  run(subject: Subject): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error("Tests are run only in a trusted workspace.");
    const done = this.queue.then(() => this.runNow(subject));
    this.queue = done.catch(() => undefined);
    return done;
  }

  /** Has the Testing view dim the results of code that has changed since it was run. */
  async markOutdated(): Promise<void> {
    for (const root of this.current) {
      const list = await this.server.list({ root, list: "review" }).catch(() => undefined);
      const run = this.last.get(root);
      if (!list || run?.state === "running" || list.version === run?.version) continue;
      this.current.delete(root);
      this.controller.invalidateTestResults(this.controller.items.get(root));
    }
  }

  /** Answers the Testing view's own buttons. A tree's top item stands for its whole change. */
  private async runAgain({ include }: vscode.TestRunRequest): Promise<void> {
    const leaves = (item: vscode.TestItem): string[] => (item.children.size > 0 ? [...item.children].flatMap(([, child]) => leaves(child)) : [item.id]);
    const topOf = (item: vscode.TestItem): vscode.TestItem => (item.parent ? topOf(item.parent) : item);
    for (const [root, top] of this.controller.items) {
      const chosen = include?.filter((item) => topOf(item) === top) ?? [top];
      const symbols = chosen.flatMap(leaves).filter((id) => !id.startsWith(outsideTests));
      if (chosen.length > 0) await this.run({ root, symbols: chosen.includes(top) ? undefined : symbols });
    }
  }

  private async runNow(subject: Subject): Promise<void> {
    await saveAll();
    const { root, warnings, title, version, ...list } = await this.server.list({ ...subject, list: "tests" });
    const entries = list.entries.filter(({ mark }) => mark !== "uncollected");
    const [warning, ...more] = warnings;
    if (warning) void vscode.window.showWarningMessage(`Knockon: ${warning}${more.length > 0 ? `. The run's output has ${more.length} more.` : ""}`);
    if (entries.length === 0) {
      void vscode.window.showInformationMessage("Knockon: no test is affected.");
      return;
    }
    const tree = new Tree(this.controller, root, subject.symbols === undefined);
    const items = entries.map((entry) => tree.item(entry));
    const run = this.controller.createTestRun(new vscode.TestRunRequest(items, [], this.profile, false, false), title, false);
    const print = (text: string): void => run.appendOutput(text.replace(/\r?\n/g, "\r\n"));
    const token = randomUUID();
    const listener = this.server.onTestOutput((output) => output.token === token && print(output.text));
    this.note(root, { state: "running", summary: "Running tests…" });
    try {
      for (const item of items) run.started(item);
      const report = await this.server.execute<TestReport>("knockon.test", { ...subject, root, list: "tests", token }, run.token);
      const failures = report.results.filter(({ state }) => state === "failed");
      for (const result of report.results) record(run, tree.item(result), result);
      print(["", ...warnings.map((warning) => `warning: ${warning}`), ...failures.map(failureLine).reverse(), report.summary, ""].join("\n"));
      this.note(root, { state: report.passed ? "passed" : "failed", summary: report.summary, version });
      this.current.add(root);
      if (!report.passed) await showFailure(report.summary, failures);
    } catch (error) {
      this.note(root, { state: "failed", summary: "The tests did not finish", version });
      if (!run.token.isCancellationRequested) throw error;
    } finally {
      listener.dispose();
      run.end();
    }
  }

  private note(root: string, run: LastRun): void {
    this.last.set(root, run);
    this.changed.fire();
  }
}

/** Starts the id of an item that is no test, such as a build that failed. */
const outsideTests = "::";

/** The items of one working tree: its files, and their tests. */
class Tree {
  private readonly top: vscode.TestItem;

  constructor(private readonly controller: vscode.TestController, root: string, afresh: boolean) {
    this.top = controller.items.get(root) ?? controller.createTestItem(root, `Affected tests of ${nameOf(root)}`);
    controller.items.add(this.top);
    if (afresh) this.top.children.replace([]);
  }

  item(test: Entry | TestResult): vscode.TestItem {
    const place = test.uri && test.range ? locationOf({ uri: test.uri, range: test.range }) : undefined;
    if (!test.id || !test.file) return this.child(this.top, outsideTests + test.name, test.name, place);
    return this.child(this.child(this.top, test.file, test.file), test.id, test.name, place);
  }

  private child(parent: vscode.TestItem, id: string, label: string, place?: vscode.Location): vscode.TestItem {
    const known = parent.children.get(id);
    if (known) return known;
    const item = this.controller.createTestItem(id, label, place?.uri);
    item.range = place?.range;
    parent.children.add(item);
    return item;
  }
}

/** A test of which the output says nothing counts as skipped, never as passed. */
function record(run: vscode.TestRun, item: vscode.TestItem, { state, reason, text, uri, range }: TestResult): void {
  if (state === "passed") return run.passed(item);
  if (state !== "failed") return run.skipped(item);
  const message = new vscode.TestMessage([reason, text].filter(Boolean).join("\n\n"));
  if (uri && range) message.location = locationOf({ uri, range });
  run.failed(item, message);
}

function failureLine({ file, range, name, reason }: TestResult): string {
  return `FAILED ${file && range ? `${file}:${range.start.line + 1} ` : ""}${name}: ${reason ?? ""}`;
}

async function showFailure(summary: string, failures: TestResult[]): Promise<void> {
  void vscode.window.showErrorMessage(`Knockon: ${summary}`);
  const first = failures.find(({ uri }) => uri);
  if (!first?.uri || !first.range) return;
  const { uri, range } = locationOf({ uri: first.uri, range: first.range });
  await vscode.window.showTextDocument(uri, { selection: range, viewColumn: vscode.ViewColumn.One });
}

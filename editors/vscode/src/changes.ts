// The Changes view: broken callers, then changed functions by priority, each opening into its
// callers, impacted code and tests. Lists are fetched only when their row is opened.

import { basename } from "node:path";
import * as vscode from "vscode";
import { locationOf } from "./actions";
import type { Entry, Query, Subject } from "./protocol";
import type { Server } from "./server";

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

const icons: Record<string, [icon: string, color?: string]> = {
  broken: ["error", "problemsErrorIcon.foreground"],
  suspect: ["question", "problemsWarningIcon.foreground"],
  api: ["package", "problemsWarningIcon.foreground"],
  orphaned: ["trash"],
  gap: ["warning", "problemsWarningIcon.foreground"],
  possible: ["question"],
};

export class Row extends vscode.TreeItem {
  /** What the row's own buttons act on. */
  subject?: Subject;
  children?: () => Promise<Row[]>;
}

export class ChangesView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("knockon.changes", { treeDataProvider: this, showCollapseAll: true });

  constructor(private readonly server: Server) {}

  refresh(): void {
    this.changed.fire();
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    try {
      const rows = await (parent ? parent.children?.() : this.topRows());
      return identified(rows ?? [], parent);
    } catch (error) {
      return [note(error instanceof Error ? error.message : String(error))];
    }
  }

  private async topRows(): Promise<Row[]> {
    const roots = [...this.server.folders.keys()];
    if (roots.length < 2) return this.review(roots[0]);
    return roots.map((root) => {
      const row = new Row(basename(vscode.Uri.parse(root).fsPath), Expanded);
      row.iconPath = new vscode.ThemeIcon("repo");
      row.children = () => this.review(root);
      return row;
    });
  }

  private async review(root: string | undefined): Promise<Row[]> {
    const { entries, warnings } = await this.server.list({ list: "review", root });
    const rows = entries.map((entry) => {
      const row = entryRow(entry, "symbol-method");
      if (entry.symbol) {
        const subject = { root, symbol: entry.symbol };
        row.collapsibleState = Collapsed;
        row.contextValue = "changed";
        row.subject = subject;
        row.children = () =>
          Promise.all([
            this.group("Callers", "call-incoming", { ...subject, list: "callers" }),
            this.group("Impacted", "symbol-method", { ...subject, list: "impacted" }),
            this.group("Tests", "beaker", { ...subject, list: "tests" }),
          ]);
      }
      return row;
    });
    return [...(rows.length > 0 ? rows : [note("No function differs from the base.")]), ...warnings.map(note)];
  }

  private async group(label: string, icon: string, query: Query): Promise<Row> {
    // A function that calls ten times is still one caller, as in the lens.
    const byCaller = new Map<string, Entry>();
    for (const entry of (await this.server.list(query)).entries) {
      const key = `${entry.file}::${entry.name}`;
      if (!byCaller.has(key)) byCaller.set(key, entry);
    }
    const entries = [...byCaller.values()];
    const row = new Row(label, entries.length > 0 ? Collapsed : None);
    row.description = entries.length > 0 ? String(entries.length) : "none";
    row.children = () => Promise.resolve(entries.map((entry) => entryRow(entry, icon)));
    return row;
  }
}

function entryRow(entry: Entry, plainIcon: string): Row {
  const { uri, range } = locationOf(entry);
  const [icon, color] = icons[entry.mark] ?? [plainIcon];
  const row = new Row(entry.name, None);
  row.description = entry.detail || `${basename(entry.file)}:${range.start.line + 1}`;
  row.tooltip = `${entry.file}:${range.start.line + 1}\n${entry.label}`;
  row.iconPath = new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined);
  row.command = { title: "Open", command: "vscode.open", arguments: [uri, { selection: range }] };
  return row;
}

function note(text: string): Row {
  const row = new Row(text, None);
  row.tooltip = text;
  row.iconPath = new vscode.ThemeIcon("info");
  return row;
}

/** Gives rows ids that survive a refresh, so that what is open stays open while the user types. */
function identified(rows: Row[], parent?: Row): Row[] {
  const seen = new Map<string, number>();
  for (const row of rows) {
    const name = row.subject?.symbol ?? String(row.label);
    seen.set(name, (seen.get(name) ?? 0) + 1);
    row.id = `${parent?.id ?? ""}/${name}/${seen.get(name)}`;
  }
  return rows;
}

// The status bar item: indexing, or else the risk, gaps and broken callers of the change.

import * as vscode from "vscode";
import type { Analysis } from "./protocol";
import type { Server } from "./server";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("knockon.status", vscode.StatusBarAlignment.Left);
  private generation = 0;

  constructor(private readonly server: Server) {
    this.item.name = "Knockon";
  }

  dispose(): void {
    this.item.dispose();
  }

  async refresh(): Promise<void> {
    const generation = ++this.generation;
    const folders = [...this.server.folders.values()];
    const indexing = folders.find(({ state }) => state === "indexing");
    const failure = this.server.failure ?? folders.find(({ state }) => state === "failed")?.message;
    if (failure) return this.show("$(error) Knockon", failure, true);
    if (indexing) return this.show(`$(sync~spin) Knockon: indexing ${indexing.message ?? ""}`, "Building the code graph");
    const ready = folders.filter(({ state }) => state === "ready");
    if (ready.length === 0) return this.item.hide();

    const results = await Promise.allSettled(ready.map(({ root }) => this.server.execute<Analysis>("knockon.changeAnalysis", { root, limit: 1 })));
    if (generation !== this.generation) return;
    const analyses = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
    const refusal = results.find((result) => result.status === "rejected");
    if (refusal && analyses.length === 0) this.show("$(info) Knockon", String(refusal.reason));
    else this.summarize(analyses);
  }

  private summarize(analyses: Analysis[]): void {
    const total = (list: "changed" | "test_gaps" | "broken_callers"): number =>
      analyses.reduce((sum, analysis) => sum + (analysis.totals?.[list] ?? analysis[list].length), 0);
    if (total("changed") === 0) return this.show("$(broadcast) no changes", "Knockon: nothing differs from the base");
    const [gaps, broken] = [total("test_gaps"), total("broken_callers")];
    const parts = [`risk ${Math.max(...analyses.map((analysis) => analysis.risk_score)).toFixed(2)}`];
    if (gaps > 0) parts.push(gaps === 1 ? "1 gap" : `${gaps} gaps`);
    if (broken > 0) parts.push(`${broken} broken`);
    this.show(`$(broadcast) ${parts.join(" · ")}`, `Knockon: ${total("changed")} changed. Click to review.`, broken > 0);
  }

  private show(text: string, tooltip: string, alarming = false): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = this.server.failure ? "knockon.ui.log" : "knockon.ui.review";
    this.item.backgroundColor = alarming ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.show();
  }
}

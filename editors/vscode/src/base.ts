// Choosing the revision to compare with.

import * as vscode from "vscode";
import type { Server } from "./server";

type Choice = vscode.QuickPickItem & { base: string };

/** Offers the repository's branches and tags, and takes any other revision that is typed. */
export async function chooseBase(server: Server, root: string | undefined): Promise<void> {
  if (!root) throw new Error("No folder is open.");
  const known: Choice[] = [
    { label: "Default", description: "as configured, or else the default branch", base: "" },
    { label: "HEAD", description: "uncommitted changes only", base: "HEAD" },
    ...(await branchesAndTags(root)).map((base) => ({ label: base, base })),
  ];
  const picker = vscode.window.createQuickPick<Choice>();
  picker.placeholder = "Compare with a branch, a tag, or any revision such as HEAD~3";
  picker.items = known;
  picker.onDidChangeValue((value) => {
    const typed = value.trim();
    const isNew = typed !== "" && !known.some(({ label }) => label === typed);
    picker.items = isNew ? [...known, { label: typed, description: "as typed", base: typed, alwaysShow: true }] : known;
  });
  const base = await new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.base ?? picker.value.trim()));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  if (base !== undefined) await server.setBase(root, base);
}

/** The part of the built-in Git extension's API that lists refs. */
interface Git {
  getAPI(version: 1): { getRepository(uri: vscode.Uri): { getRefs(query: { sort: string }): Promise<{ name?: string }[]> } | null };
}

async function branchesAndTags(root: string): Promise<string[]> {
  const git = vscode.extensions.getExtension<Git & { enabled: boolean }>("vscode.git");
  if (!git?.isActive || !git.exports.enabled) return [];
  const refs = await git.exports.getAPI(1).getRepository(vscode.Uri.parse(root))?.getRefs({ sort: "committerdate" });
  return refs?.flatMap((ref) => ref.name ?? []) ?? [];
}

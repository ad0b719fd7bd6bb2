// The parts of knockon's LSP surface that the extension uses. docs/editors.md describes all of it.

import type { Location, Position } from "vscode-languageclient";
import type { CodeSymbol } from "../../picture/model";

/** The knockon/state notification. */
export interface FolderState {
  root: string;
  state: "indexing" | "ready" | "failed" | "off" | "closed";
  message?: string;
}

/** What a list is about: a symbol by id or position, a file, or with neither the whole change. */
export interface Subject {
  root?: string;
  uri?: string;
  position?: Position;
  symbol?: string;
}

export interface Query extends Subject {
  list: "review" | "callers" | "dependents" | "impacted" | "tests";
}

export interface Entry extends Location {
  label: string;
  name: string;
  detail: string;
  file: string;
  /** What the entry is: "broken", "suspect", "api", "orphaned", "gap", "possible" or "". */
  mark: string;
  symbol?: string;
}

export interface List {
  title: string;
  root: string;
  subjects: CodeSymbol[];
  entries: Entry[];
  commands: { dir: string; argv: [string, ...string[]]; prepares?: boolean }[];
  warnings: string[];
}

export interface Analysis {
  risk_score: number;
  changed: CodeSymbol[];
  test_gaps: CodeSymbol[];
  broken_callers: unknown[];
  totals?: Record<string, number>;
}

// Runs the one knockon server that serves all workspace folders.

import { existsSync } from "node:fs";
import * as vscode from "vscode";
import {
  CallHierarchyPrepareRequest, CloseAction, ErrorAction, ExecuteCommandRequest, type InitializeParams, LanguageClient,
  type Middleware, RevealOutputChannelOn, State,
} from "vscode-languageclient/node";
import { registerCallHierarchy } from "./hierarchy";
import { documentSelector } from "./languages";
import type { FolderState, List, Query, TestOutput } from "./protocol";

/** A server that crashes more often than this within a few minutes is left stopped. */
const maxCrashes = 3;
const crashWindowMs = 180_000;

class Client extends LanguageClient {
  /** Logs without the library's pop-ups, which name neither the program nor a remedy. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { knockonState: true };
  }

  /** Leaves out the call hierarchy, which would displace the main language server's. */
  override registerFeature(feature: Parameters<LanguageClient["registerFeature"]>[0]): void {
    if ("registrationType" in feature && feature.registrationType.method === CallHierarchyPrepareRequest.method) return;
    super.registerFeature(feature);
  }
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("Knockon", { log: true });
  /** The state of each working tree, by its root's URI. */
  readonly folders = new Map<string, FolderState>();
  /** Why the server is not running, if it should be. */
  failure?: string;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly printed = new vscode.EventEmitter<TestOutput>();
  readonly onTestOutput = this.printed.event;
  /** For each working tree that this server process has reported: when it has been told the base that the user chose. */
  private readonly restored = new Map<string, Promise<void>>();
  private client?: Client;
  private hierarchy?: vscode.Disposable;
  private restarting = Promise.resolve();

  /** The handlers take over server commands that the editor can present better. */
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly handlers: Record<string, (query: Query) => Promise<void>>,
  ) {}

  /** Starts the server, after stopping the one that runs. */
  restart(): Promise<void> {
    this.restarting = this.restarting.then(() => this.stop()).then(() => this.start());
    return this.restarting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.hierarchy?.dispose();
    this.folders.clear();
    await client?.dispose().catch((error: unknown) => this.log.warn(`Stopping the server: ${String(error)}`));
  }

  dispose(): void {
    this.changed.dispose();
    this.printed.dispose();
    this.log.dispose();
  }

  /** Runs a server command and turns an `{error}` answer into an exception. */
  async execute<Result>(command: string, input: object = {}, cancellation?: vscode.CancellationToken): Promise<Result> {
    await this.restarting;
    await Promise.all(this.restored.values());
    return this.send(command, input, cancellation);
  }

  private async send<Result>(command: string, input: object, cancellation?: vscode.CancellationToken): Promise<Result> {
    if (!this.client?.isRunning()) throw new Error(this.failure ?? "The server is not running.");
    const params = { command, arguments: [input] };
    const result = (await this.client.sendRequest(ExecuteCommandRequest.type, params, cancellation)) as Result & { error?: string };
    if (result.error) throw new Error(result.error);
    return result;
  }

  /** Sets a working tree's base, and keeps it for every later server of this workspace. "" is the default. */
  async setBase(root: string, base: string): Promise<void> {
    await this.execute("knockon.setBase", { root, base });
    await this.context.workspaceState.update(`base ${root}`, base || undefined);
  }

  private async restoreBase(root: string): Promise<void> {
    const base = this.context.workspaceState.get<string>(`base ${root}`);
    if (!base) return;
    try {
      await this.send("knockon.setBase", { root, base });
    } catch (error) {
      if (this.client?.isRunning()) void vscode.window.showWarningMessage(`Knockon: comparing with the default base, not ${base}. ${String(error)}`);
    }
  }

  /** The innermost working tree that holds a file. */
  rootOf(file: vscode.Uri | undefined): string | undefined {
    const holds = (root: string): boolean => `${file?.path}/`.startsWith(`${vscode.Uri.parse(root).path.replace(/\/$/, "")}/`);
    return [...this.folders.keys()].filter(holds).sort((a, b) => b.length - a.length)[0];
  }

  list(query: Query): Promise<List> {
    return this.execute("knockon.list", query);
  }

  private program(): string {
    // The manifest lists this setting as restricted, so VS Code ignores an untrusted workspace's value.
    const configured = vscode.workspace.getConfiguration("knockon").get<string>("server.path");
    const carried = this.context.asAbsolutePath(process.platform === "win32" ? "server/knockon.exe" : "server/knockon");
    return configured || (existsSync(carried) ? carried : "knockon");
  }

  private async start(): Promise<void> {
    const command = this.program();
    const client = this.createClient(command);
    this.client = client;
    this.failure = undefined;
    client.onNotification("knockon/state", (folder: FolderState) => {
      if (folder.state === "closed") {
        this.folders.delete(folder.root);
        this.restored.delete(folder.root);
      } else {
        this.folders.set(folder.root, folder);
      }
      if (folder.state === "ready" && !this.restored.has(folder.root)) this.restored.set(folder.root, this.restoreBase(folder.root));
      this.changed.fire();
    });
    client.onNotification("knockon/testOutput", (output: TestOutput) => this.printed.fire(output));
    try {
      await client.start();
      this.hierarchy = registerCallHierarchy(client);
    } catch (error) {
      this.fail(`Could not start ${command}. Set knockon.server.path to a knockon program, or clear it to use the extension's own. (${String(error)})`);
    }
  }

  private createClient(command: string): Client {
    let crashes: number[] = [];
    let hasRun = false;
    const middleware: Middleware = {
      executeCommand: (name, args, next) => this.handlers[name]?.(args[0] as Query) ?? next(name, args),
    };
    // The folder of the extension, so that a bare program name is never looked up in the workspace.
    const executable = { command, args: ["lsp"], options: { cwd: this.context.extensionPath } };
    const client = new Client("knockon", "Knockon", executable, {
      documentSelector,
      middleware,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => vscode.workspace.getConfiguration().get("knockon"),
      initializationFailedHandler: () => false,
      synchronize: { configurationSection: "knockon" },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          crashes = [...crashes.filter((time) => Date.now() - time < crashWindowMs), Date.now()];
          if (hasRun && crashes.length <= maxCrashes) return { action: CloseAction.Restart, handled: true };
          if (hasRun) this.fail(`The server crashed ${crashes.length} times and was not started again. Its log says why.`);
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    });
    client.onDidChangeState(({ newState }) => {
      hasRun ||= newState === State.Running;
      if (newState !== State.Running) this.restored.clear();
    });
    return client;
  }

  private fail(message: string): void {
    this.failure = message;
    this.folders.clear();
    this.changed.fire();
    const remedies: Record<string, [string, ...string[]]> = {
      "Show Log": ["knockon.ui.log"],
      "Open Settings": ["workbench.action.openSettings", "knockon.server.path"],
      "Try Again": ["knockon.ui.restart"],
    };
    void vscode.window.showErrorMessage(`Knockon: ${message}`, ...Object.keys(remedies)).then((choice) => {
      const remedy = choice && remedies[choice];
      if (remedy) void vscode.commands.executeCommand(...remedy);
    });
  }
}

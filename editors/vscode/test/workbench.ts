// Runs the packaged extension in code-server and opens it in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../../chromium";
import { write } from "../../fixture";

const editors = join(import.meta.dirname, "../..");

/** A second extension, which holds up the save of a text with "#slow" in it, as a formatter would. */
const slowSave = {
  "package.json": JSON.stringify({ name: "slow-save", publisher: "test", version: "1.0.0", engines: { vscode: "^1.91.0" }, main: "main.js", activationEvents: ["*"] }),
  "main.js": `exports.activate = () => require("vscode").workspace.onWillSaveTextDocument((event) => {
    if (event.document.getText().includes("#slow")) event.waitUntil(new Promise((resolve) => setTimeout(resolve, 500)));
  });`,
};

/** Packages the extension, installs it under scratch and opens a file of a folder. */
export async function openWorkbench(scratch, folder, file, moreSettings = {}) {
  execFileSync("npm", ["run", "-s", "vsix"], { cwd: editors });
  const writeSettings = (scope, settings) => {
    mkdirSync(join(scratch, "data", scope), { recursive: true });
    writeFileSync(join(scratch, "data", scope, "settings.json"), JSON.stringify(settings));
  };
  const configure = (settings) => writeSettings("Machine", settings);
  configure({});
  writeSettings("User", {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.hover.delay": 1_000_000, // A hover would cover what is clicked next.
    "editor.hover.enabled": "off",
    "chat.disableAIFeatures": true,
    "extensions.ignoreRecommendations": true,
    "typescript.disableAutomaticTypeAcquisition": true,
    "files.autoSave": "off",
    "terminal.integrated.gpuAcceleration": "off",
    "editor.quickSuggestions": { other: "off" },
    ...moreSettings,
  });

  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", KNOCKON_CACHE_DIR: join(scratch, "cache"), XDG_DATA_HOME: scratch };
  env.VSCODE_CLI = "1"; // Keeps this PATH, where pytest is, in place of a login shell's.
  if (process.env.CODE_SERVER_BIN) env.PATH = `${process.env.CODE_SERVER_BIN}:${env.PATH}`; // It brings a Node of its own.
  const paths = ["--config", join(scratch, "config.yaml"), "--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")];
  write(join(scratch, "extensions", "slow-save"), slowSave);
  execFileSync("code-server", [...paths, "--install-extension", join(editors, `../dist/knockon-${process.platform}-${process.arch}.vsix`)], { env });
  const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];
  const server = spawn("code-server", [...paths, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(server, "exit");
  const host = await new Promise((resolve, reject) => {
    let output = "";
    server.stderr.on("data", (data) => (output += data));
    server.stdout.on("data", (data) => {
      const address = /listening on http:\/\/([\d.]+:\d+)\//.exec((output += data));
      if (address) resolve(address[1]);
    });
    exited.then(() => reject(new Error(`code-server stopped: ${output}`)));
  });

  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1360, height: 760 } });
  page.setDefaultTimeout(120_000);
  const payload = JSON.stringify([["openFile", `vscode-remote://${host}${join(folder, file)}`]]);
  await page.goto(`http://${host}/?${new URLSearchParams({ folder, payload })}`);

  /** Types in the quick input and clicks an entry. It starts over if a view that was still opening takes the focus. */
  async function quickInput(text, entry) {
    for (let attempt = 1; ; attempt++) {
      try {
        await page.keyboard.press("F1");
        await page.locator(".quick-input-box input").fill(text, { timeout: 8000 });
        return await entry.first().click({ timeout: 8000 });
      } catch (error) {
        if (attempt === 8) throw error;
      }
    }
  }
  const entries = page.locator(".quick-input-list .label-name");

  /** Opens a .code-workspace file. code-server sometimes shows a new one with no folders, and is then asked again. */
  async function openWorkspace(workspace) {
    for (let attempt = 1; ; attempt++) {
      await page.goto(`http://${host}/?${new URLSearchParams({ workspace })}`);
      try {
        return await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: 20_000 });
      } catch (error) {
        if (attempt === 3) throw error;
      }
    }
  }

  return {
    page,
    configure,
    openWorkspace,
    /** Picks a file or, after ">", a command. */
    pick: (text) => quickInput(text, entries.getByText(text.replace(/^>/, ""), { exact: true })),
    /** Puts the cursor at "line:column", and waits until typing would land there. */
    async goTo(place) {
      await quickInput(`:${place}`, entries.filter({ hasText: `line ${parseInt(place)}` }));
      await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
      await page.locator(".editor-group-container.active .monaco-editor.focused").first().waitFor();
    },
    async close() {
      await browser.close();
      process.kill(-server.pid, "SIGKILL");
      await exited;
    },
  };
}

// A coverage provider for vitest that asks V8 which functions ran for each test file. See runner.Event for what it writes.
import fs from "node:fs";
import inspector from "node:inspector";
import { SourceMap } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";

const { KNOCKON_RECORD_ROOT: root, KNOCKON_RECORD_DIR: folder } = process.env;
// A worker loads this module afresh between the start of a test file and its end.
const state = (globalThis[Symbol.for("knockon.recorder")] ??= { session: new inspector.Session(), started: false });
const { session } = state;

/** @param {string} file */
const relative = (file) => path.relative(root, file).split(path.sep).join("/");

/**
 * A session in the same thread answers at once.
 * @param {string} method
 * @param {object} [params]
 */
function ask(method, params = {}) {
  let answer;
  session.post(method, params, (error, result) => (answer = error ? undefined : result));
  return answer;
}

/** Vite turns each export into a getter such as `get(){ return add }`, which runs when the name is merely imported. */
const exportGetter = /^(get\(\)|\(\) =>)\s*\{\s*(try \{ )?return [\w$.]+ ?\}/;

/**
 * Returns a line of each function that ran in a script.
 * @param {{scriptId: string, functions: {ranges: {startOffset: number, endOffset: number, count: number}[]}[]}} script
 * @param {string} file
 * @returns {number[] | undefined} Nothing if the script's lines cannot be related to the file's.
 */
function linesOf(script, file) {
  const source = ask("Debugger.getScriptSource", { scriptId: script.scriptId })?.scriptSource;
  if (source === undefined) return undefined;
  const inline = [...source.matchAll(/^\/\/# sourceMappingURL=data:application\/json[^,]*base64,(\S+)/gm)].pop();
  if (!inline && source !== fs.readFileSync(file, "utf8")) return undefined;
  const map = inline && new SourceMap(JSON.parse(Buffer.from(inline[1], "base64").toString()));
  const starts = [0, ...[...source.matchAll(/\n/g)].map((match) => match.index + 1)];
  /** @param {number} offset */
  const lineAt = (offset) => {
    const line = starts.findLastIndex((start) => start <= offset);
    if (!map) return [line + 1];
    const entry = map.findEntry(line, offset - starts[line]);
    return entry.generatedLine === line ? [entry.originalLine + 1] : [];
  };
  return script.functions.flatMap(({ ranges: [{ startOffset, endOffset, count }] }) => {
    const isModule = endOffset >= source.trimEnd().length - 3 && (startOffset === 0 || (map && startOffset < starts[1]));
    if (count === 0 || isModule || (map && exportGetter.test(source.slice(startOffset, endOffset)))) return [];
    return [...lineAt(startOffset), ...lineAt(endOffset - 1)];
  });
}

/** @returns {Record<string, number[]>} */
function takeCoverage() {
  const scripts = ask("Profiler.takePreciseCoverage")?.result ?? [];
  ask("Debugger.enable");
  const ran = {};
  for (const script of scripts) {
    const file = (script.url.startsWith("file:") ? fileURLToPath(script.url) : script.url).replace(/\?.*/, "");
    if (!file.startsWith(root + path.sep) || file.includes("node_modules") || !fs.existsSync(file)) continue;
    const lines = linesOf(script, file);
    if (lines) ran[relative(file)] = [...(ran[relative(file)] ?? []), ...lines];
  }
  ask("Debugger.disable");
  return ran;
}

function startCoverage() {
  if (state.started) return;
  state.started = true;
  session.connect();
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: false });
}

/** @param {{mode: string, result?: {state: string}, tasks?: object[]}} task */
const isWhole = (task) => task.mode === "todo" || (task.result?.state === "pass" && (task.tasks ?? []).every(isWhole));

function getProvider() {
  let vitest;
  let waiting = []; // A file's coverage arrives before the results of its tests.

  /** @param {boolean} all Also write the files that have not ended. */
  function write(all) {
    waiting = waiting.filter(({ coverage, testFile, projectName }) => {
      const isIt = (task) => [task.name, task.filepath].includes(testFile) && (task.projectName || "") === (projectName || "");
      const task = vitest.state.getFiles().find(isIt);
      if (!task || !(all || ["pass", "fail", "skip"].includes(task.result?.state))) return true;
      // Files that share a worker also share what the first of them loaded.
      const config = (vitest.projects.find((project) => project.name === (task.projectName ?? "")) ?? vitest).config;
      const isolated = (config.poolOptions?.[config.pool]?.isolate ?? config.isolate) !== false;
      const event = JSON.stringify({ file: relative(task.filepath), partial: !isWhole(task) || !isolated, ran: coverage ?? {} });
      fs.appendFileSync(path.join(folder, `${process.pid}.events`), `${event}\n`);
      return false;
    });
  }

  return {
    name: "knockon",
    initialize(given) {
      vitest = given;
      process.once("exit", () => write(true));
    },
    resolveOptions: () => ({ ...vitest.config.coverage, reporter: [], reportsDirectory: folder }),
    clean() {},
    generateCoverage: () => write(true),
    reportCoverage() {},
    onAfterSuiteRun({ coverage, testFiles = [], projectName }) {
      waiting.push(...testFiles.map((testFile) => ({ coverage, testFile, projectName })));
      write(false);
    },
  };
}

export default { getProvider, startCoverage, takeCoverage, stopCoverage() {} };

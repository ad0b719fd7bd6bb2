// A jest reporter that writes, for each test file, the functions that jest's own coverage saw run. See runner.Event for the form.
const fs = require("node:fs");
const { SourceMap } = require("node:module");
const path = require("node:path");

/** @param {string} file */
const relative = (file) => path.relative(process.env.KNOCKON_RECORD_ROOT, file).split(path.sep).join("/");

/**
 * Returns a line of each function that ran. After a compiler such as ts-jest, the positions are those of its output.
 * @param {{f: Record<string, number>, fnMap: object, inputSourceMap?: object}} coverage
 * @returns {number[]}
 */
function linesOf(coverage) {
  const map = coverage.inputSourceMap && new SourceMap(coverage.inputSourceMap);
  return Object.keys(coverage.f).filter((id) => coverage.f[id] > 0).flatMap((id) => {
    const { start, end } = coverage.fnMap[id].loc;
    if (!map) return [start.line];
    const entries = [map.findEntry(start.line - 1, start.column), map.findEntry(end.line - 1, end.column - 1)];
    return entries.filter((entry) => entry.originalLine !== undefined).map((entry) => entry.originalLine + 1);
  });
}

module.exports = class {
  /**
   * @param {{path: string}} test
   * @param {{coverage?: object, numFailingTests: number, numPendingTests: number, testExecError?: object}} result
   */
  onTestResult(test, result) {
    const ran = {};
    for (const [file, coverage] of Object.entries(result.coverage ?? {})) ran[relative(file)] = linesOf(coverage.data ?? coverage);
    const partial = result.numFailingTests + result.numPendingTests > 0 || Boolean(result.testExecError);
    const event = JSON.stringify({ file: relative(test.path), partial, ran });
    fs.appendFileSync(path.join(process.env.KNOCKON_RECORD_DIR, `${process.pid}.events`), `${event}\n`);
  }
};

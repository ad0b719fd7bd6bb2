// One editing session in the real editor. Each test goes on from where the one before it stopped.
// SCREENSHOTS=folder keeps a picture of the end of each.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { commit, git, guardedApp, scratchShop, twelveFunctions, write } from "../../fixture";
import { openWorkbench } from "./workbench";

const { scratch, shop } = scratchShop();
let workbench, page;

beforeAll(async () => {
  workbench = await openWorkbench(scratch, shop, "prices.py");
  page = workbench.page;
});
afterEach(async ({ task }) => {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${task.name}.png`) });
});
afterAll(async () => {
  await workbench?.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

const texts = (selector) => async () => (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const lenses = texts(".codelens-decoration a");
const status = async () => (await texts('[id="knockon-lsp.knockon.knockon.status"]')())[0];
const rows = texts(".sidebar .monaco-list-row .label-name");
const activeTab = async () => (await texts(".editor-group-container.active .tab.active .label-name")())[0];

const clean = "Nothing found broken or untested · since HEAD";
const row = (text) => page.locator(".sidebar .monaco-list-row", { hasText: text }).first();

async function open(file) {
  await workbench.pick(file);
  await expect.poll(activeTab).toBe(file);
}

test("an edit gives a lens and a gap", async () => {
  await expect.poll(status, { timeout: 150_000 }).toBe("Nothing changed · since HEAD");
  await workbench.goTo("6:20");
  await page.keyboard.type("0");
  await expect.poll(lenses).toEqual(["modified", "1 caller", "impacts 2 in 1 file", "no tests"]);
  await expect.poll(status).toBe("1 untested function · since HEAD");
  await page.locator(".squiggly-warning").waitFor({ state: "attached" });
  await page.keyboard.press("Control+s");
});

test("the lens leads to the caller", async () => {
  await page.locator(".codelens-decoration a", { hasText: "1 caller" }).click();
  await page.locator(".peekview-widget .referenceMatch").dblclick();
  await expect.poll(activeTab).toBe("cart.py");
});

test("the modified lens opens the diff", async () => {
  await open("prices.py");
  await page.locator(".codelens-decoration a", { hasText: "modified" }).click();
  await expect.poll(activeTab).toMatch(/^prices.py since HEAD \(\w{7}\)$/);
  await expect.poll(async () => (await texts(".monaco-diff-editor .view-line")()).filter((line) => line.includes("/ 10")).sort()).toEqual(["return net / 10", "return net / 100"]);
  await workbench.pick(">View: Close Editor");
});

test("the Changes view opens into what the lens counts", async () => {
  await workbench.pick(">Knockon: Review Changes");
  const head = [expect.stringMatching(/^Since HEAD/), "Changed code", "discount"];
  await expect.poll(rows).toEqual(head);
  await row("discount").locator(".monaco-tl-twistie").click();
  await page.locator(".sidebar .label-name").getByText("1 caller", { exact: true }).click();
  await expect.poll(rows).toEqual([...head, "1 caller", "sale", "impacts 2 in 1 file", "no tests"]);
});

test("a row that was read comes back when its symbol changes again", async () => {
  const heading = () => row("Changed code").innerText();
  await row("discount").locator(".monaco-checkbox").click();
  await expect.poll(heading).toMatch(/1 of 1 read/);
  await open("prices.py");
  await workbench.goTo("6:21");
  await page.keyboard.type("0");
  await expect.poll(heading).not.toMatch(/read/);
  await page.keyboard.press("Backspace");
  await expect.poll(heading).toMatch(/1 of 1 read/);
  await page.keyboard.press("Control+s");
});

test("a box of the picture opens its code", async () => {
  await open("prices.py");
  await workbench.pick(">Knockon: Draw Blast Radius of Changes");
  const picture = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await picture.locator(".box", { hasText: "receipt" }).getByRole("button").first().click();
  await expect.poll(activeTab).toBe("cart.py");
  expect(await picture.locator(".name").allInnerTexts()).toEqual(["discount", "sale", "receipt"]);

  // It follows an edit that is not saved.
  await workbench.goTo("3:1");
  await page.keyboard.type("def coupon(): discount(1)");
  await picture.locator(".name", { hasText: "coupon" }).waitFor();
  await workbench.pick(">File: Revert File");
  await picture.locator(".name", { hasText: "coupon" }).waitFor({ state: "detached" });
});

test("a test clears the gap, and the lens runs it", async () => {
  await workbench.pick(">View: Close Editors in Other Groups");
  await open("test_cart.py");
  await workbench.goTo("1:12");
  await page.keyboard.type("\ndef test_sale(): assert cart.sale(100) == 99");
  await page.keyboard.press("Control+s");
  await expect.poll(status).toBe(clean);
  await open("prices.py");
  await expect.poll(() => page.locator(".squiggly-warning").count()).toBe(0);
  await page.locator(".codelens-decoration a", { hasText: "run tests" }).click();
  await row("1 test passed").waitFor();
});

test("the mutants of a function and of the change are tried", async () => {
  for (const command of ["Mutate This Function", "Mutate Changed Lines"]) {
    await workbench.goTo("6:5");
    await workbench.pick(`>Knockon: ${command}`);
    await page.locator(".notification-list-item", { hasText: "1 mutant: 1 killed" }).waitFor();
    await workbench.pick(">Notifications: Clear All Notifications");
  }
});

test("a result is out of date once the code differs, and holds again when it does not", async () => {
  await workbench.goTo("6:21");
  await page.keyboard.type("0");
  await row("Out of date: 1 test passed").waitFor();
  await page.keyboard.press("Backspace");
  await expect.poll(rows).toContain("1 test passed");
});

test("the Testing view's button saves an edit and runs pytest", async () => {
  const edit = ".0#slow"; // The view's own save is then still under way when the extension tries to save.
  await workbench.goTo("6:21");
  await page.keyboard.type(edit);
  await workbench.pick(">Testing: Focus on Test Explorer View");
  await row("Affected tests of shop").hover();
  await row("Affected tests of shop").getByRole("button", { name: "Run Test" }).click();
  await expect.poll(() => readFileSync(join(shop, "prices.py"), "utf8")).toContain("/ 100.0");
  await workbench.pick(">Knockon: Review Changes");
  await expect.poll(rows).toContain("1 test passed");
  expect((await texts(".notification-list-item")()).join()).not.toContain("saved");
  await open("prices.py");
  await workbench.goTo(`6:${21 + edit.length}`);
  for (let i = 0; i < edit.length; i++) await page.keyboard.press("Backspace");
});

test("a failure is the result, and is opened at its line", async () => {
  await workbench.goTo("6:21");
  await page.keyboard.type("0");
  await workbench.pick(">Knockon: Run Affected Tests");
  await row("1 test: 1 failed").waitFor();
  await expect.poll(activeTab).toBe("test_cart.py");
  await page.locator(".monaco-editor .test-error-content-widget", { hasText: "assert 99.9 == 99" }).waitFor();
  await workbench.pick(">Notifications: Clear All Notifications");
  await workbench.pick(">Test: Clear All Results");
});

test("a typed base survives a reload", async () => {
  const choose = async (text) => {
    await workbench.pick(">Knockon: Choose Base…");
    await page.getByPlaceholder("Compare with a branch").fill(text);
    await page.locator(".quick-input-list .label-name").getByText(text, { exact: true }).click();
  };
  await choose("HEAD~0");
  await expect.poll(status).toMatch(/since HEAD~0$/);
  await workbench.pick(">Developer: Reload Window");
  await page.waitForEvent("load");
  await expect.poll(status, { timeout: 150_000 }).toMatch(/since HEAD~0$/);
  await choose("Default");
  await expect.poll(status).toBe(clean);
});

test("running the tests of a change shows the selection's warnings", async () => {
  const broken = join(shop, "broken.py");
  writeFileSync(broken, "def fine(): pass\ndef broken(:\n");
  await expect.poll(status).not.toBe(clean);
  await open("prices.py");
  await workbench.pick(">Knockon: Run Affected Tests");
  await page.locator(".notification-list-item", { hasText: "broken.py" }).waitFor();
  // The run ends by opening its failure, which would take the keys from whatever is typed next.
  await expect.poll(activeTab).toBe("test_cart.py");
  rmSync(broken);
  await expect.poll(status).toBe(clean);
  await workbench.pick(">Notifications: Clear All Notifications");
  await open("prices.py");
});

test("deleting a function breaks its caller", async () => {
  await workbench.goTo("1:1");
  await page.keyboard.press("Control+Shift+k");
  await page.keyboard.press("Control+Shift+k");
  await expect.poll(status).toMatch(/\d broken/);
  await expect.poll(() => row("total").innerText()).toMatch(/cart\.py:5/);
  await workbench.pick(">Problems: Focus on Problems View");
  await expect.poll(async () => (await texts(".markers-panel")()).join()).toMatch(/cart\.py.*broken-caller.*Ln 5/);
});

test("call hierarchy is knockon's only where no other server has one", async () => {
  const hierarchy = async () => (await texts(".sidebar .monaco-list-row")()).join();
  await open("cart.py");
  await workbench.goTo("4:6");
  await workbench.pick(">Calls: Show Call Hierarchy");
  await expect.poll(hierarchy).toMatch(/receipt.*knockon/);

  await open("label.ts");
  // TypeScript's provider appears some time after its first file is opened, so ask until it has.
  const askAgain = async () => {
    const answer = await hierarchy();
    await workbench.goTo("1:11");
    await workbench.pick(">Calls: Show Call Hierarchy");
    return answer;
  };
  await expect.poll(askAgain, { interval: 2000, timeout: 150_000 }).toMatch(/^label(?!.*knockon).*heading/);
});

test("a missing server is named, with a remedy", async () => {
  workbench.configure({ "knockon.server.path": "/no/such/knockon" });
  const toast = page.locator(".notification-toast", { hasText: "Could not start /no/such/knockon" });
  await toast.getByRole("button", { name: "Open Settings" }).waitFor();
  workbench.configure({});
  await expect.poll(status).toMatch(/\d broken/);
});

test("a crashed server is restarted, and given up on with a message", async () => {
  const [wrapper, pidFile] = [join(scratch, "wrapper"), join(scratch, "pid")];
  const binary = join(import.meta.dirname, "../../../dist/vscode/server/knockon");
  writeFileSync(wrapper, `#!/bin/sh\necho $$ >"${pidFile}.new" && mv "${pidFile}.new" "${pidFile}"\nexec "${binary}" "$@"\n`, { mode: 0o755 });
  workbench.configure({ "knockon.server.path": wrapper });
  await expect.poll(() => existsSync(pidFile)).toBe(true);
  await open("prices.py");
  await workbench.goTo("1:1");
  await page.keyboard.type("def unused(): pass\n");
  await expect.poll(status).toMatch(/1 untested/);

  // The new server is told of the unsaved text.
  process.kill(Number(readFileSync(pidFile, "utf8")), "SIGKILL");
  await page.keyboard.type("def idle(): pass\n");
  await expect.poll(status).toMatch(/2 untested/);

  writeFileSync(wrapper, "#!/bin/sh\nexit 1\n");
  process.kill(Number(readFileSync(pidFile, "utf8")), "SIGKILL");
  await page.locator(".notification-toast", { hasText: "Knockon: The server crashed" }).waitFor();
});

test("with two folders, each has its own row, and the status bar follows the open file", async () => {
  const other = scratchShop();
  onTestFinished(() => rmSync(other.scratch, { recursive: true, force: true }));
  const [depot, workspace] = [join(scratch, "depot"), join(scratch, "both.code-workspace")];
  renameSync(other.shop, depot);
  writeFileSync(join(depot, "stock.py"), "def count(): pass\n");
  writeFileSync(join(shop, "till.py"), "");
  writeFileSync(workspace, JSON.stringify({ folders: [{ path: shop }, { path: depot }] }));
  workbench.configure({});
  writeFileSync(join(shop, "prices.py"), "def discount(net): return net / 10\n");
  await workbench.openWorkspace(workspace);
  await open("stock.py");
  await expect.poll(status).toBe("depot: 1 untested function · since HEAD");
  await open("till.py");
  await expect.poll(status).toMatch(/^shop: \d broken/);
  await workbench.pick(">Knockon: Review Changes");
  await expect.poll(() => row("shop").innerText()).toMatch(/\d broken/);
  await expect.poll(() => row("depot").innerText()).toMatch(/1 untested function · since HEAD/);
  const folderRows = async () => (await rows()).filter((label) => label === "shop" || label === "depot");
  expect(await folderRows()).toEqual(["depot", "shop"]); // By path, whichever was indexed first.
});

// The rest is about a second working tree, which each test changes on the disk and then restores.
const office = scratchShop();
afterAll(() => rmSync(office.scratch, { recursive: true, force: true, maxRetries: 5 }));
const cursorLine = async () => Number(/Ln (\d+)/.exec((await texts('[id="status.editor.selection"]')())[0] ?? "")?.[1]);
const sums = "package sums\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n\nfunc Gone() {}\n";

async function change(files) {
  await workbench.pick(">View: Close All Editor Groups");
  await workbench.pick(">Notifications: Clear All Notifications");
  git(office.shop, "checkout", ".");
  write(office.shop, files);
}

test("a lost guard is a diagnostic, a lens and an open row that leads to the edit", async () => {
  commit(office.shop, {
    ...guardedApp,
    ".gitignore": "__pycache__\n",
    "parts.py": twelveFunctions(1),
    "a.cfg": "1\n",
    "b.cfg": "1\n",
    "sums/go.mod": "module example.com/sums\n\ngo 1.22\n",
    "sums/sums.go": sums,
    "sums/sums_test.go": 'package sums\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) { Add(1, 2) }\n',
  });
  write(office.shop, { "views.py": guardedApp["views.py"].replace("@login_required\n", "") });
  write(office.scratch, { "office.code-workspace": JSON.stringify({ folders: [{ path: office.shop }] }) });
  await workbench.openWorkspace(join(office.scratch, "office.code-workspace"));
  await open("views.py");
  await expect.poll(async () => (await lenses()).slice(0, 3)).toEqual(["modified", "lost login_required", "GET /payroll"]);
  await workbench.pick(">Problems: Focus on Problems View");
  await expect.poll(async () => (await texts(".markers-panel")()).join()).toMatch(/GET \/payroll lost login_required.*lost-guard.*Ln 4/);
  await workbench.pick(">View: Hide Panel");
  await workbench.pick(">Knockon: Review Changes");
  await row("lost login_required").click();
  await expect.poll(activeTab).toMatch(/^views.py since HEAD/);
});

test("a route's lens opens the route", async () => {
  await workbench.pick(">View: Close All Editor Groups");
  await open("views.py");
  await page.locator(".codelens-decoration a", { hasText: "GET /payroll" }).click();
  await expect.poll(activeTab).toBe("urls.py");
  await expect.poll(cursorLine).toBe(5);
});

test("the API break of a removed name opens it at the base", async () => {
  await change({ "sums/sums.go": sums.replace("\nfunc Gone() {}\n", "") });
  await row("Gone was removed").click();
  await expect.poll(activeTab).toMatch(/^sums.go at HEAD/);
  await expect.poll(cursorLine).toBe(7);
});

test("a build failure opens the place that the compiler printed", async () => {
  await change({ "sums/sums.go": sums.replace("a + b", 'a + "b"') });
  await row("Add").waitFor();
  await workbench.pick(">Knockon: Run Affected Tests");
  await expect.poll(activeTab).toBe("sums.go");
  await expect.poll(cursorLine).toBe(4);
});

test("a run with several fallbacks raises no pop-up for each, and is out of date on another branch", async () => {
  await change({ "a.cfg": "2\n", "b.cfg": "2\n" });
  await row("Not analysed").waitFor();
  await workbench.pick(">Knockon: Run Affected Tests");
  await expect.poll(rows).toContainEqual(expect.stringMatching(/^\d tests? passed/));
  expect(await page.locator(".notification-list-item").count()).toBeLessThan(2);
  git(office.shop, "stash");
  git(office.shop, "checkout", "-qb", "other");
  await expect.poll(rows).toContainEqual(expect.stringMatching(/^Out of date: \d tests? passed/));
});

test("the lens and the view count a function's tests alike", async () => {
  await change({ "parts.py": twelveFunctions(1).replace('"part0", 1', '"part0", 2') });
  await open("parts.py");
  await expect.poll(lenses).toEqual(["modified", "1 caller", "impacts 1 in 1 file", "no tests"]);
  await row("part0").locator(".monaco-tl-twistie").click();
  await expect.poll(async () => (await rows()).slice(-3)).toEqual((await lenses()).slice(1));
});

test("each of twelve changed functions has an arrow to its caller, and Fit shows them all", async () => {
  await change({ "parts.py": twelveFunctions(2) });
  await row("part11").waitFor();
  await open("parts.py");
  await workbench.pick(">Knockon: Draw Blast Radius of Changes");
  const picture = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await expect.poll(() => picture.locator("svg path").count()).toBe(12);
  const overflow = () => picture.locator(".viewport").evaluate((e) => Math.max(e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth));
  expect(await overflow()).toBeGreaterThan(0);
  await picture.getByText("Fit", { exact: true }).click();
  await expect.poll(overflow).toBe(0);
});

// Drives the committed bundle in Chromium. SCREENSHOTS=folder keeps pictures of it.

import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { launchChromium } from "../chromium";

const browser = await launchChromium();
afterAll(() => browser.close());

function symbol(id, more = {}) {
  const [file, name] = id.split("::");
  return { id, name, file, line: 7, kind: "Function", ...more };
}

function pictureOf(changed, radius) {
  return { changed, radius: { impacted_functions: [], impacted_tests: [], test_gaps: [], ...radius } };
}

const frames = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));

async function drawn(changed, radius, colorScheme = "light", width = undefined) {
  const page = await browser.newPage({ colorScheme, viewport: { width: width ?? 1280, height: 720 } });
  await page.setContent('<meta name="color-scheme" content="light dark"><div id="picture"></div>');
  await page.addScriptTag({ path: join(import.meta.dirname, "../../tools/report/assets/picture.js") });
  await page.evaluate(
    ([picture, inPage]) => {
      window.opens = [];
      const onOpen = (...place) => window.opens.push(place);
      window.redraw = window.knockonPicture.draw(document.getElementById("picture"), picture, { onOpen, inPage });
    },
    [pictureOf(changed, radius), width !== undefined],
  );
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `picture-${colorScheme}.png`) });
  return page;
}

test("500 symbols fold to files that do not overlap, and a file unfolds", async () => {
  const impacted = [];
  for (let n = 0; n < 500; n++) {
    const via = n < 40 ? undefined : impacted[Math.floor(n / 4) - 10];
    impacted.push(symbol(`pkg/file${Math.floor(n / 10)}.go::f${n}`, { depth: (via?.depth ?? 0) + 1, via: via?.id ?? "core.go::Save" }));
  }
  const page = await drawn([symbol("core.go::Save")], { impacted_functions: impacted, test_gaps: impacted.slice(44, 47) }, "dark");
  const boxes = await frames(page, ".box");
  expect(boxes.length).toBeLessThan(60);
  const overlaps = boxes.filter((a) => boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
  expect(overlaps).toEqual([]);
  expect(await page.locator(".box.gap").innerText()).toContain("3 untested");

  await page.getByTitle("Unfold pkg/file5.go").click();
  expect(await page.locator(".box").count()).toBe(boxes.length + 9);
  // A newer picture keeps what the reader unfolded.
  await page.evaluate((picture) => window.redraw(picture), pictureOf([symbol("core.go::Save")], { impacted_functions: impacted }));
  expect(await page.locator(".box.gap").count()).toBe(0);
  expect(await page.getByText("f55", { exact: true }).count()).toBe(1);
  await page.getByText("Unfold all").click();
  expect(await page.locator(".box").count()).toBe(501);
});

test("a box opens its code and lights the way back to the change", async () => {
  const page = await drawn([symbol("a.py::save")], {
    impacted_functions: [symbol("b.py::near", { depth: 1, via: "a.py::save" }), symbol("b.py::aside", { depth: 1, via: "a.py::save" })],
    impacted_tests: [symbol("test_b.py::test_far", { depth: 2, via: "b.py::near", line: 12 })],
  });
  await page.getByText("test_far").click();
  expect(await page.evaluate(() => window.opens)).toEqual([["test_b.py", 12]]);
  expect(await page.locator(".box.lit .name").allInnerTexts()).toEqual(["save", "near", "test_far"]);
});

test("markup in names stays text", async () => {
  const name = '<img src=x onerror="window.opens.push(1)">';
  const page = await drawn([symbol(`<b>.ts::${name}`)], {});
  expect(await page.locator(".name").innerText()).toBe(name);
  expect(await page.locator("img, b").count()).toBe(0);
});

test("the most important real chain is at the top, and the first changes are never folded", async () => {
  const changed = Array.from({ length: 80 }, (_, n) => symbol(`a.py::change${n}`));
  const page = await drawn(changed, {
    impacted_functions: [
      symbol("b.py::guess", { depth: 1, via: "a.py::change1", confidence: "possible" }),
      symbol("b.py::short", { depth: 1, via: "a.py::change2" }),
      symbol("b.py::near", { depth: 1, via: "a.py::change2" }),
      symbol("c.py::far", { depth: 2, via: "b.py::near" }),
    ],
    impacted_tests: [symbol("test_a.py::test_first", { depth: 1, via: "a.py::change0" })],
  });
  const names = await page.locator(".name").allInnerTexts();
  const boxes = await frames(page, ".box");
  const top = Math.min(...boxes.map((box) => box.top));
  expect(names.filter((_, i) => boxes[i].top === top)).toEqual(["change2", "near", "far"]);
  expect(names).toEqual(expect.arrayContaining(changed.slice(0, 12).map(({ name }) => name)));
  expect(await page.locator(".box.folded").innerText()).toContain("68 symbols");
});

test.each([undefined, 390])("names are whole and tell namesakes apart, at a width of %s", async (width) => {
  const long = "TheSubscriptionRenewalReminderService.sendRemindersForEveryExpiringPlan";
  const impacted = [
    symbol("shop/cart/views.py::index", { depth: 1, via: `jobs.py::${long}` }),
    symbol("shop/user/views.py::index", { depth: 2, via: "shop/cart/views.py::index" }),
  ];
  const page = await drawn([symbol(`jobs.py::${long}`)], { impacted_functions: impacted }, "light", width);
  expect(await page.locator(".detail").allInnerTexts()).toEqual(["jobs.py:7", "cart/views.py:7", "user/views.py:7"]);
  const [[box], [detail], [name]] = [await frames(page, ".box"), await frames(page, ".detail"), await frames(page, ".name")];
  expect(detail.bottom).toBeLessThanOrEqual(box.bottom);
  expect(name.right).toBeLessThanOrEqual(box.right);
  expect(await page.evaluate(() => [...document.querySelectorAll("html, .name")].filter((e) => e.scrollWidth > e.clientWidth).length)).toBe(0);
});

test("a folded box has an arrow from each source", async () => {
  const tests = Array.from({ length: 60 }, (_, n) => symbol(`test_a.py::test_${n}`, { depth: 1, via: `a.py::f${n % 3}` }));
  const page = await drawn([0, 1, 2].map((n) => symbol(`a.py::f${n}`)), { impacted_tests: tests });
  expect(await page.locator(".box").count()).toBe(4);
  const shown = await page.locator("path").evaluateAll((all) => all.filter((path) => getComputedStyle(path).visibility === "visible").length);
  expect(shown).toBe(3);
});

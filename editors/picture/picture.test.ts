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

async function drawn(changed, radius, colorScheme = "light") {
  const page = await browser.newPage({ colorScheme });
  await page.setContent('<meta name="color-scheme" content="light dark"><div id="picture"></div>');
  await page.addScriptTag({ path: join(import.meta.dirname, "../../tools/report/assets/picture.js") });
  await page.evaluate(
    (picture) => {
      window.opens = [];
      window.knockonPicture.draw(document.getElementById("picture"), picture, (...place) => window.opens.push(place));
    },
    { changed, radius: { impacted_functions: [], impacted_tests: [], test_gaps: [], ...radius } },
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
  const boxes = await page.locator(".box").evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));
  expect(boxes).toHaveLength(51);
  const overlaps = boxes.filter((a) => boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
  expect(overlaps).toEqual([]);
  expect(await page.locator(".box.gap").innerText()).toContain("10 symbols, 3 untested");

  await page.getByTitle("Unfold pkg/file4.go").click();
  expect(await page.locator(".box").count()).toBe(60);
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

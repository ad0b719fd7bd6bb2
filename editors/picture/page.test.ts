// Opens the review page of a real change in Chromium. SCREENSHOTS=folder keeps pictures of it.

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { launchChromium } from "../chromium";
import { scratchShop } from "../fixture";

const browser = await launchChromium();
const { scratch, shop } = scratchShop();
afterAll(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true, force: true });
});

const knockon = join(scratch, "knockon");
execFileSync("go", ["build", "-o", knockon, "./cmd/knockon"], { cwd: join(import.meta.dirname, "../..") });
const prices = join(shop, "prices.py");
writeFileSync(prices, readFileSync(prices, "utf8").replace("/ 10", `/ len("</td><img src=x>${"_".repeat(200)}")`));
const html = execFileSync(knockon, ["review", "--format", "html"], { cwd: shop, encoding: "utf8", env: { ...process.env, KNOCKON_CACHE_DIR: scratch } });

test.each([
  [390, "dark"],
  [1280, "light"],
])("at %i px in the %s, the page shows the edit and nothing in it scrolls", async (width, colorScheme) => {
  const page = await browser.newPage({ colorScheme, viewport: { width, height: 700 } });
  await page.setContent(html);
  expect(await page.locator("h1").innerText()).toBe("1 untested function");
  expect(await page.locator(".card .removed mark").innerText()).toBe("10");
  expect(await page.locator(".card .added").innerText()).toContain("</td><img src=x>");
  expect(await page.locator("#picture .name").allInnerTexts()).toEqual(["discount", "sale", "receipt"]);

  await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
  expect(await page.locator("li:has(.tag) code:first-child").allInnerTexts()).toEqual(["sale", "receipt"]);
  const scrolling = await page.locator("body *").evaluateAll((all) =>
    all.filter((e) => getComputedStyle(e).overflow !== "visible" && (e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1)).map((e) => e.className),
  );
  expect(scrolling).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `page-${colorScheme}.png`), fullPage: true });
});

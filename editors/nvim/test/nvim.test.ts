// Runs session.lua in headless Neovim. NVIMS lists the programs to try, separated like PATH.

import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { scratchShop } from "../../fixture";

const run = promisify(execFile);

test.each((process.env.NVIMS ?? "nvim").split(delimiter))("an editing session in %s", async (nvim) => {
  const { scratch, shop } = scratchShop();
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  await run("go", ["build", "-o", scratch, "./cmd/knockon"], { cwd: join(import.meta.dirname, "../../..") });
  const env = { ...process.env, PATH: scratch + delimiter + process.env.PATH, KNOCKON_CACHE_DIR: join(scratch, "cache"), XDG_STATE_HOME: scratch };
  const { stdout } = await run(nvim, ["--clean", "--headless", "-n", "-l", join(import.meta.dirname, "session.lua")], { cwd: shop, env });
  expect(stdout).toMatch(/finished$/);
});

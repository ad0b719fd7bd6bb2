// What the tests of both editors start from.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes a scratch folder that holds `shop`, a repository with one commit. */
export function scratchShop(): { scratch: string; shop: string } {
  const scratch = mkdtempSync(join(tmpdir(), "knockon-"));
  const shop = join(scratch, "shop");
  cpSync(join(import.meta.dirname, "testdata/shop"), shop, { recursive: true });
  for (const args of [["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Open the shop"]]) {
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: shop });
  }
  return { scratch, shop };
}

// Run from the repository's root, so that scripts outside editors/ are covered too.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/testdata/", "dist/", "tools/report/assets/picture.js"] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["tools/report/assets/page.js"], languageOptions: { globals: { knockonPicture: "readonly" } } },
];

import js from "@eslint/js";
import globals from "globals";

// Paths are relative to the repository's root, where scripts/test-pages runs ESLint with --config.
// Run from this folder, ESLint would ignore cli/page/, which lies outside it.
export default [
  js.configs.recommended,
  { files: ["cli/page/*.js", "tests/node/*.js", "bench/*.mjs"], languageOptions: { globals: globals.browser } },
  { files: ["tests/node/*.js", "bench/*.mjs"], languageOptions: { globals: globals.node } },
];

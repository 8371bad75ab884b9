// Run from the repository's root, so that it covers api/web as well: see package.json.

import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "srcdoc"];

export default [
  js.configs.recommended,
  {
    rules: {
      "consistent-return": "error",
      eqeqeq: "error",
      "max-lines": ["error", 400],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["api/web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "max-lines-per-function": ["error", 50],
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({
          property,
          message: "Names come from the fabric: insert them as text, with ui/dom.js.",
        })),
      ],
    },
  },
  {
    files: ["tests/web/**"],
    // Tests hand functions to the browser.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];

// Lint rules for the viewer, its tests and its benchmark.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, STYLE_SHEET: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names must stay text: use element().",
        })),
      ],
    },
  },
  { files: ["tests/**", "scripts/**"], languageOptions: { globals: globals.node } },
];

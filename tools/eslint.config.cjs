// For the report's page. Run by tools/lint, which installs what this requires.
module.exports = [
  require("@eslint/js").configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: require("globals").browser },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-len": ["error", 110],
      // Users' text must never be read as markup.
      "no-restricted-properties": ["error",
        { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];

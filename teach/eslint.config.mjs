import js from "@eslint/js";

// The scripts share one scope, and tsc checks its names.
export default [{
  files: ["src/html/matrix.js"],
  languageOptions: { sourceType: "script" },
  rules: { ...js.configs.recommended.rules, "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
}];

import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";
import { verbPrefixRule } from "./lint/function-names.js";

const TESTS = ["**/*.test.{ts,tsx}", "**/testing/**"];

export default defineConfig(
  globalIgnores(["**/dist", "**/generated", "**/.next", "**/next-env.d.ts", ".chalkline"]),
  js.configs.recommended,
  tseslint.configs.strict,
  { rules: { eqeqeq: ["error", "smart"], "max-lines": ["error", { max: 350, skipBlankLines: true }] } },
  {
    plugins: { chalkline: { rules: { "verb-prefix": verbPrefixRule } } },
    rules: { "chalkline/verb-prefix": "error" },
  },
  {
    files: ["{apps,packages}/*/src/**/*.{ts,tsx}"],
    ignores: TESTS,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["apps/{server,portal}/src/**"],
    ignores: TESTS,
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "BinaryExpression[right.value=/^(admin|researcher|reviewer|principal|teacher|district)$/i]" +
            ':matches([left.name="role"], [left.property.name="role"])',
          message: "A new role would fall through this comparison. Read a property of the role's table row.",
        },
      ],
    },
  },
  {
    // A run must give the same digest whenever and wherever it is replayed.
    files: ["packages/estimation/src/**"],
    ignores: TESTS,
    rules: {
      "no-restricted-globals": ["error", "Date", "performance", "process"],
      "no-restricted-imports": ["error", { patterns: ["node:*"] }],
      "no-restricted-properties": [
        "error",
        { object: "Math", property: "random" },
        { object: "Math", property: "pow" },
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: 'BinaryExpression[operator="**"][left.value!=2][right.value!=2]',
          message: "The last bit of a general power differs between versions of Node.",
        },
      ],
    },
  },
  {
    files: TESTS,
    rules: {
      "@typescript-eslint/no-non-null-assertion": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            'ExpressionStatement > CallExpression[callee.object.name="fc"][callee.property.name="assert"]',
          message: "A property that is not awaited cannot fail its test.",
        },
      ],
    },
  },
);

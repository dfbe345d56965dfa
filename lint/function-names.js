import { readFileSync } from "node:fs";
import { URL } from "node:url";

const VERBS = new Set(readFileSync(new URL("verbs.txt", import.meta.url), "utf8").split(/\s+/));

const EXPORTED_FUNCTION_NAME = [
  "ExportNamedDeclaration > FunctionDeclaration > Identifier.id",
  "ExportNamedDeclaration > VariableDeclaration > VariableDeclarator[init.type=/FunctionExpression$/] > Identifier.id",
].join(", ");

/** ESLint rule: an exported function's name starts with a verb. Components and decorators are capitalised. */
export const verbPrefixRule = {
  meta: {
    messages: { noVerb: 'Start "{{name}}" with a verb, or add "{{prefix}}" to lint/verbs.txt if it is one.' },
  },
  create: (context) => ({
    [EXPORTED_FUNCTION_NAME](node) {
      const prefix = /^[a-z]+/.exec(node.name)?.[0];
      if (prefix && !VERBS.has(prefix))
        context.report({ node, messageId: "noVerb", data: { name: node.name, prefix } });
    },
  }),
};

export {
  graphql,
  printDocument,
  type ResultOf,
  type TadaDocumentNode,
  type VariablesOf,
} from "./documents.ts";
export { type Connection, loadAllNodes } from "./pagination.ts";

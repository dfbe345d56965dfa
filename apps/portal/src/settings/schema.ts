import { getFieldList, getFieldText } from "../components/form-data.ts";

/** The part of JSON Schema that the settings of models and studies use. */
interface SchemaNode {
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, SchemaNode>>;
  readonly anyOf?: readonly SchemaNode[];
  readonly type?: string | readonly string[];
  readonly enum?: readonly string[];
  readonly items?: SchemaNode;
  readonly properties?: Readonly<Record<string, SchemaNode>>;
  readonly required?: readonly string[];
  readonly description?: string;
  readonly default?: unknown;
}

export interface Setting {
  readonly name: string;
  /** By default, the name in words. */
  readonly label?: string;
  readonly description?: string;
  /** Of the value, or of each item of a list. `json` is anything with parts of its own. */
  readonly kind: "text" | "number" | "boolean" | "json";
  readonly list: boolean;
  readonly choices?: readonly string[];
  readonly nullable: boolean;
  readonly required: boolean;
  /** The default as it stands in the form. */
  readonly initial: string;
}

const KINDS = new Map<unknown, Setting["kind"]>([
  ["string", "text"],
  ["number", "number"],
  ["integer", "number"],
  ["boolean", "boolean"],
]);

/** Follows references and takes `null` out of a union. */
function resolveSchemaNode(node: SchemaNode, root: SchemaNode): SchemaNode & { nullable: boolean } {
  const { $ref, anyOf, ...own } = node;
  const choices = anyOf ?? [own.type].flat().map((type) => ({ type }));
  const present = choices.find(({ type }) => type !== "null");
  const inner = $ref ? root.$defs?.[$ref.replace("#/$defs/", "")] : anyOf && present;
  const unwrapped = inner ? resolveSchemaNode(inner, root) : { type: present?.type, nullable: false };
  return { ...unwrapped, ...own, type: unwrapped.type, nullable: unwrapped.nullable || choices.length > 1 };
}

/** `value` as the text of its field. */
export function formatSettingValue(value: unknown, kind: Setting["kind"]): string {
  if (value == null) return "";
  if (kind === "json") return JSON.stringify(value);
  return [value].flat().map(String).join(", ");
}

export function parseSettingsSchema(jsonSchema: string): Setting[] {
  const root = JSON.parse(jsonSchema) as SchemaNode;
  const { properties = {}, required = [] } = resolveSchemaNode(root, root);
  return Object.entries(properties).map(([name, property]) => {
    const node = resolveSchemaNode(property, root);
    const item = node.items ? resolveSchemaNode(node.items, root) : node;
    const kind = KINDS.get(item.type) ?? "json";
    return {
      name,
      description: node.description,
      kind,
      list: kind !== "json" && node.items !== undefined,
      choices: item.enum,
      nullable: node.nullable,
      required: required.includes(name) && node.default === undefined,
      initial: formatSettingValue(node.default, kind),
    };
  });
}

export function getFieldName({ name }: Setting): string {
  return `setting.${name}`;
}

/** Text that does not parse as `kind` is passed through, so that the server's error names the setting. */
function parseValue(text: string, kind: Setting["kind"]): unknown {
  if (kind === "text") return text;
  if (kind === "number") return Number.isFinite(Number(text)) ? Number(text) : text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The settings that a form changed. The rest are left to the server's defaults. */
export function readSettings(settings: readonly Setting[], form: FormData): Record<string, unknown> {
  return Object.fromEntries(
    settings.flatMap((setting): [string, unknown][] => {
      const { name, kind, list, nullable, initial } = setting;
      const text = getFieldText(form, getFieldName(setting));
      if (text === initial) return [];
      if (text === "" && nullable) return [[name, null]];
      if (!list) return text === "" ? [] : [[name, parseValue(text, kind)]];
      return [[name, getFieldList(form, getFieldName(setting)).map((item) => parseValue(item, kind))]];
    }),
  );
}

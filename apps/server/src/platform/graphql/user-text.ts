import { ChalklineError } from "@chalkline/estimation/internal";
import { defaultFieldResolver, type GraphQLField } from "graphql";

const MAX_TEXT_LENGTH = 10_000;

/** Trims and validates free text before it is stored. `fieldLabel` names the field in error messages. */
export function validateUserText(input: string, fieldLabel: string): string {
  // A lone surrogate is read back from the database as U+FFFD, which would change the record's digest.
  const text = input.trim().toWellFormed();
  if (text === "") throw new ChalklineError("INVALID_INPUT", `${fieldLabel} cannot be empty.`);
  if (text.length > MAX_TEXT_LENGTH) {
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `${fieldLabel} can have at most ${MAX_TEXT_LENGTH} characters.`,
    );
  }
  return text;
}

/** These arguments go through `validateUserText`, which replaces a lone surrogate. */
const FREE_TEXT_ARGUMENTS = ["text", "reason"];

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  return typeof value !== "object" || value === null || Object.entries(value).flat().every(isWellFormed);
}

/** Wraps the resolver to reject an argument that is not valid Unicode, which can be neither hashed nor stored. */
export function rejectMalformedText(field: GraphQLField<unknown, unknown, Record<string, unknown>>): void {
  const { resolve = defaultFieldResolver } = field;
  field.resolve = (root, args, context, info) => {
    for (const [name, value] of Object.entries(args)) {
      if (FREE_TEXT_ARGUMENTS.includes(name) || isWellFormed(value)) continue;
      throw new ChalklineError(
        "INVALID_INPUT",
        `Argument \`${name}\` holds a lone surrogate, which is not valid Unicode.`,
      );
    }
    return resolve(root, args, context, info);
  };
}

type ReplaceAll<
  Text extends string,
  From extends string,
  To extends string,
> = Text extends `${infer Head}${From}${infer Tail}` ? `${Head}${To}${ReplaceAll<Tail, From, To>}` : Text;

type EnumValue<Name extends string> = ReplaceAll<Uppercase<Name>, "-", "_">;
type LibraryName<Value extends string> = ReplaceAll<Lowercase<Value>, "_", "-">;

/** Converts the library's spelling, such as `to-date`, to the GraphQL enum value `TO_DATE`. */
export function toEnumValue<Name extends string>(name: Name): EnumValue<Name> {
  return name.toUpperCase().replaceAll("-", "_") as EnumValue<Name>;
}

/** The inverse of `toEnumValue`. */
export function formatEnumValue<Value extends string>(value: Value): LibraryName<Value> {
  return value.toLowerCase().replaceAll("_", "-") as LibraryName<Value>;
}

/** A form field's text, trimmed. */
export function getFieldText(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === "string" ? value.trim() : "";
}

/** The values of a repeated field, such as ticked boxes. */
export function getFieldTexts(form: FormData, name: string): string[] {
  return form.getAll(name).filter((value) => typeof value === "string");
}

/** The items of a field in which a list is typed with commas. */
export function getFieldList(form: FormData, name: string): string[] {
  return getFieldText(form, name)
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The `id` and `reason` fields, which most mutations take. */
export function getIdAndReason(form: FormData): { id: string; reason: string } {
  return { id: getFieldText(form, "id"), reason: getFieldText(form, "reason") };
}

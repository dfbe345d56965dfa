import { ALL_MODELS, findModel, listSettings } from "@chalkline/estimation/internal";

export function describeModels(name: string | undefined): string {
  if (name === undefined)
    return ALL_MODELS.map((model) => `${model.name}\n  ${model.description}`).join("\n");
  const model = findModel(name);
  const settings = listSettings(model).map(
    ({ name: setting, byDefault, description }) =>
      `${setting} = ${JSON.stringify(byDefault)}\n  ${description}`,
  );
  return [`${model.title}. ${model.description}`, "", ...settings].join("\n");
}

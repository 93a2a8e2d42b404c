const BLANKS = { integer: 1, number: 1, boolean: false, string: '' };
const FORMATS = { uri: 'https://github.example/', 'date-time': '2026-01-01T00:00:00Z', email: 'someone@example.com' };

function blank(schema) {
  if (schema.nullable) return null;
  const [first] = schema.oneOf ?? schema.anyOf ?? [];
  if (first) return blank(first);
  if (schema.type === 'array') return [];
  return schema.enum?.[0] ?? FORMATS[schema.format] ?? BLANKS[schema.type] ?? completed(schema, {});
}

const merged = ({ allOf, ...own }) => {
  const parts = [own, ...(allOf ?? []).map(merged)];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return { ...Object.assign({}, ...parts), properties, required: parts.flatMap((part) => part.required ?? []) };
};

function choiceFor(choices, value) {
  const objects = choices.map(merged).filter(({ properties }) => Object.keys(properties).length);
  const isTagged = ({ properties }) =>
    Object.entries(value).some(([key, field]) => properties[key]?.enum?.includes(field));
  return objects.find(isTagged) ?? objects[0] ?? {};
}

/** Adds blanks for the required fields that the stand-in has no use for, and throws for a field that GitHub would not send. */
export function completed(described, value) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => completed(described.items ?? {}, item));
  const choices = described.oneOf ?? described.anyOf;
  const { properties, required } = choices ? choiceFor(choices, value) : merged(described);
  const given = Object.entries(value).filter(([, field]) => field !== undefined);
  const [unknown] = given.find(([key]) => !properties?.[key]) ?? [];
  if (unknown) throw new Error(`GitHub describes no field "${unknown}" in its response`);
  return Object.fromEntries([
    ...(required ?? []).filter((key) => value[key] === undefined).map((key) => [key, blank(properties[key] ?? {})]),
    ...given.map(([key, field]) => [key, completed(properties[key], field)]),
  ]);
}

// Input and output schemas in the Standard Schema form, which the AI SDK and the MCP SDK both take as they are.

export interface SchemaField {
  readonly type: 'string' | 'number' | 'integer' | 'boolean' | 'strings' | 'objects';
  readonly description: string;
  readonly optional?: boolean;
  readonly choices?: readonly string[];
  /** A number must be above this. */
  readonly above?: number;
  /** For `strings`: a lone string is accepted too. */
  readonly orOne?: boolean;
  /** Accepted, but not offered to the model. */
  readonly hidden?: boolean;
}

export type SchemaFields = Readonly<Record<string, SchemaField>>;

type Verdict<Value> =
  { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly { readonly message: string }[] };

export interface Schema<Value> {
  readonly fields: SchemaFields;
  readonly '~standard': {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { readonly input: Value; readonly output: Value };
    validate(value: unknown): Verdict<Value>;
    readonly jsonSchema: { input(): Record<string, unknown>; output(): Record<string, unknown> };
  };
}

const KINDS: Record<SchemaField['type'], { name: string; json: object; fits(value: unknown): boolean }> = {
  string: { name: 'a string', json: { type: 'string' }, fits: (value) => typeof value === 'string' },
  number: { name: 'a number', json: { type: 'number' }, fits: Number.isFinite },
  integer: { name: 'a whole number', json: { type: 'integer' }, fits: Number.isInteger },
  boolean: { name: 'true or false', json: { type: 'boolean' }, fits: (value) => typeof value === 'boolean' },
  strings: {
    name: 'an array of strings',
    json: { type: 'array', items: { type: 'string' } },
    fits: (value) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
  },
  objects: { name: 'an array', json: { type: 'array', items: { type: 'object' } }, fits: Array.isArray },
};

function faultOf(
  name: string,
  { type, optional, choices, above, orOne }: SchemaField,
  value: unknown,
): string | undefined {
  if (value === undefined) return optional ? undefined : `"${name}" is required`;
  if (orOne && typeof value === 'string') return undefined;
  if (!KINDS[type].fits(value)) return `"${name}" must be ${KINDS[type].name}`;
  if (choices && !choices.includes(value as string)) return `"${name}" must be one of ${choices.join(', ')}`;
  return above !== undefined && Number(value) <= above ? `"${name}" must be above ${above}` : undefined;
}

export function schemaOf<Value>(fields: SchemaFields): Schema<Value> {
  const offered = Object.entries(fields).filter(([, { hidden }]) => !hidden);
  const json = (): Record<string, unknown> => ({
    type: 'object',
    properties: Object.fromEntries(
      offered.map(([name, { type, description, choices }]) => [
        name,
        { ...KINDS[type].json, description, ...(choices && { enum: choices }) },
      ]),
    ),
    required: offered.filter(([, { optional }]) => !optional).map(([name]) => name),
    additionalProperties: false,
  });
  const validate = (input: unknown): Verdict<Value> => {
    if (typeof input !== 'object' || input === null || Array.isArray(input)) {
      return {
        issues: [{ message: `the input must be an object with ${offered.map(([name]) => `"${name}"`).join(', ')}` }],
      };
    }
    // Some models send null for what they mean to leave out.
    const value = Object.fromEntries(
      Object.entries(input).filter(([, given]) => given !== null && given !== undefined),
    );
    const unknown = Object.keys(value).filter((name) => !Object.hasOwn(fields, name));
    const faults = [
      ...Object.entries(fields).flatMap(([name, field]) => faultOf(name, field, value[name]) ?? []),
      ...unknown.map(
        (name) => `"${name}" is not a field; the fields are ${offered.map(([known]) => known).join(', ')}`,
      ),
    ];
    return faults.length > 0 ? { issues: faults.map((message) => ({ message })) } : { value: value as Value };
  };
  return {
    fields,
    '~standard': { version: 1, vendor: 'tabshell', validate, jsonSchema: { input: json, output: json } },
  };
}

/** The checked input, or the text that tells the model what is wrong with it. */
export function parseInput<Value extends object>(schema: Schema<Value>, input: unknown): Value | string {
  const verdict = schema['~standard'].validate(input);
  return verdict.issues ? `Invalid input: ${verdict.issues.map(({ message }) => message).join('; ')}.` : verdict.value;
}

export const jsonSchemaOf = (schema: Schema<unknown>): Record<string, unknown> =>
  schema['~standard'].jsonSchema.input();

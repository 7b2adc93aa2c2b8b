// Writes new values as a person would type them. Like the loader, it takes every scalar for text.
import { Document, type ScalarTag, visit } from 'yaml';

export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };

/** `json` keeps a file that is JSON valid as JSON. */
export type Context = 'block' | 'flow' | 'json';

const WIDTH = 100;

export const isRecord = (value: unknown): value is Record<string, Value> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const indented = (text: string, columns: number) => text.replace(/\n(?=.)/g, `\n${' '.repeat(columns)}`);

export const ONE_LINE = {
  collectionStyle: 'flow',
  flowCollectionPadding: false,
  lineWidth: 0,
  singleQuote: false,
  doubleQuotedAsJSON: true,
} as const;

/** The one type that the loader tells from text. With it, `yaml` quotes a text that would be read as nothing. */
const NULL: ScalarTag = {
  tag: 'tag:yaml.org,2002:null',
  default: true,
  identify: (value) => value === null,
  test: /^(~|null)?$/i,
  resolve: () => null,
  stringify: () => 'null',
};

function mapScalars(value: Value, change: (text: string) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (!isRecord(value)) return value === null ? null : change(String(value));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapScalars(item, change)]));
}

const asJsonScalar = (text: string) =>
  /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text) ? (JSON.parse(text) as Value) : text;

export function writeInline(value: Value, context: Context): string {
  if (context === 'json')
    return JSON.stringify(mapScalars(value, asJsonScalar), null, 1).replace(
      /(,?)\n */g,
      (_, comma: string) => comma && ', ',
    );
  const texts = mapScalars(value, String);
  const document = new Document(context === 'flow' ? [texts] : texts, { schema: 'failsafe', customTags: [NULL] });
  visit(document, {
    Scalar(_, scalar) {
      // Bare, these would take several lines, or be read by libyaml as indicators.
      if (/\n|^[?:]/.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  const written = document.toString(ONE_LINE).trimEnd();
  return context === 'flow' ? written.slice(1, -1) : written;
}

export const isPlain = (text: string, context: Context) => writeInline(text, context) === text;

export const writeKey = (key: string, context: Context) =>
  context === 'json' ? JSON.stringify(key) : writeInline(key, context);

function linesOf(value: Value, column: number): string[] | null {
  if (column + writeInline(value, 'block').length <= WIDTH) return null;
  if (Array.isArray(value)) return value.map((item) => writeBlockItem(item, column));
  return isRecord(value) ? Object.entries(value).map(([key, item]) => writeBlockEntry(key, item, column)) : null;
}

/** `- value`, on several lines if it is long. Its lines are indented as if the dash were in the first column. */
export function writeBlockItem(value: Value, column: number): string {
  return `- ${indented(linesOf(value, column + 2)?.join('\n') ?? writeInline(value, 'block'), 2)}`;
}

export function writeBlockEntry(key: string, value: Value, column: number): string {
  const lines = linesOf(value, column + 2);
  return `${writeKey(key, 'block')}:${lines?.length ? indented(`\n${lines.join('\n')}`, 2) : ` ${writeInline(value, 'block')}`}`;
}

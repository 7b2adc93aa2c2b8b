// Writes new values as a person would type them. Like the loader, it takes every scalar for text.

export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };

/** `json` keeps a file that is JSON valid as JSON. */
export type Context = 'block' | 'flow' | 'json';

const WIDTH = 100;

export const isRecord = (value: unknown): value is Record<string, Value> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const indented = (text: string, columns: number) => text.replace(/\n(?=.)/g, `\n${' '.repeat(columns)}`);

export function isPlain(text: string, context: Context): boolean {
  if (context === 'json') return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text);
  if (context === 'flow' && /[,[\]{}?]/.test(text)) return false;
  return /^([\p{L}\p{N}_(.+]|-[\w.(])/u.test(text) && !/[\p{C}\p{Zl}\p{Zp}]|:( |$)| #|\s$|^null$/iu.test(text);
}

export const writeKey = (key: string, context: Context) =>
  context === 'json' ? JSON.stringify(key) : writeInline(key, context);

export function writeInline(value: Value, context: Context): string {
  const inner = context === 'json' ? context : 'flow';
  if (Array.isArray(value)) return `[${value.map((item) => writeInline(item, inner)).join(', ')}]`;
  if (isRecord(value)) {
    const entries = Object.entries(value).map(([key, item]) => `${writeKey(key, inner)}: ${writeInline(item, inner)}`);
    return `{${entries.join(', ')}}`;
  }
  return typeof value === 'string' && !isPlain(value, context) ? JSON.stringify(value) : String(value);
}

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

// What may be typed at a place in the text: keys and words from the schema, and names from the files and the manifest.
import type { Completion, CompletionResult } from '@codemirror/autocomplete';
import { type Node, isMap, isScalar, isSeq } from 'yaml';
import type { Project } from './project';
import { type Schema, type Vocabulary, boardKeys, namesIn, schemasAt } from './vocabulary';
import { type Entry, Parsed, type Path, keyOf } from './yaml-read';

/** Stands for the word being typed, so that the parser can say where that is. */
const CARET = 'caret0caret';
const LAST_WORD = /(?:([\p{L}\p{N}_)]+)\.)?([\p{L}\p{N}_]*)$/u;

interface Position {
  path: Path;
  /** If a key is being typed: the others of its map, which `path` then leads to. */
  siblings?: string[];
}

function findCaret(node: Node | null, path: Path): Position | undefined {
  if (isScalar(node)) return String(node.value).includes(CARET) ? { path } : undefined;
  if (isSeq(node)) return node.items.map((item, index) => findCaret(item as Node, [...path, index])).find(Boolean);
  const entries = isMap(node) ? (node.items as Entry[]) : [];
  const keys = entries.map(keyOf);
  if (keys.some((key) => key.includes(CARET)))
    return { path, siblings: keys.filter((key) => !key.includes(CARET)).map((key) => key.toLowerCase()) };
  return entries.map((entry) => findCaret(entry.value, [...path, keyOf(entry)])).find(Boolean);
}

function keyOptions(schemas: Schema[], siblings: string[], colon: string): Completion[] {
  const maps = schemas.filter(({ properties }) => properties);
  const settled = maps.filter(({ required }) => siblings.includes(required?.[0] ?? ''));
  const isOpenNode = maps.length > 2 && !settled.length;
  return (settled.length ? settled : maps).flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties)
      .filter(([key]) => !siblings.includes(key) && (!isOpenNode || key === required[0]))
      .map(([key, { description }]) => ({
        label: key,
        apply: key + colon,
        type: 'property',
        info: description,
        boost: required.includes(key) ? 1 : 0,
      })),
  );
}

function expressionOptions(vocabulary: Vocabulary, project: Project, owner: string | undefined): Completion[] {
  const { inputs = [], properties = [] } = vocabulary.manifest;
  const keys = boardKeys(vocabulary, project);
  const ofBoard = keys.filter(({ label }) => label.startsWith(`${owner}.`));
  if (ofBoard.length)
    return ofBoard.map(({ label, hint }) => ({ label: label.slice(label.indexOf('.') + 1), info: hint }));
  const declared = [...properties, ...inputs.filter(({ parameters }) => !owner || parameters?.length === 1)];
  const options = declared.map(({ name, type, description, parameters }) => ({
    label: name,
    detail: `${parameters && !owner ? `(${parameters.join(', ')}) ` : ''}${type}`,
    info: description,
  }));
  if (owner) return options;
  const words = [
    'self',
    'target',
    'true',
    'false',
    'none',
    'low',
    'medium',
    'high',
    'exists',
    'either',
    'and',
    'or',
    'not',
  ];
  const names = [...words, ...project.names('points'), ...project.names('routes')];
  return [...options, ...keys.map(({ label, hint }) => ({ label, info: hint })), ...names.map((label) => ({ label }))];
}

export function completeAt(
  text: string,
  at: number,
  vocabulary: Vocabulary,
  project: Project,
): CompletionResult | null {
  const before = text.slice(text.lastIndexOf('\n', at - 1) + 1, at);
  const [, owner, word = ''] = LAST_WORD.exec(before) ?? [];
  if (/(^|\s)#/.test(before) || /^\d/.test(owner ?? word)) return null;
  const from = at - word.length;
  const hasColon = /^\w*\s*:/.test(text.slice(at));
  const opensEntry = before.trim() === word && !hasColon;
  const position = findCaret(
    new Parsed(text.slice(0, from) + CARET + (opensEntry ? ': ' : '') + text.slice(at)).root,
    [],
  );
  if (!position) return null;

  const schemas = schemasAt(vocabulary, position.path);
  const colon = hasColon ? '' : ': ';
  const named = (key: 'x-names' | 'x-keys') =>
    schemas.flatMap((schema) => (schema[key] ? namesIn(vocabulary, project, schema[key]) : []));
  let options: Completion[];
  if (position.siblings) {
    const assigns = position.path.at(-1) === 'set';
    const names = assigns
      ? expressionOptions(vocabulary, project, owner).filter(({ label }) => owner || label.includes('.'))
      : [];
    options = [
      ...keyOptions(schemas, position.siblings, colon),
      ...named('x-keys').map((label) => ({ label, apply: label + colon })),
      ...names,
    ];
  } else if (schemas.some(({ $ref }) => $ref?.endsWith('/expression')) && !named('x-names').length) {
    options = expressionOptions(vocabulary, project, owner);
  } else {
    const words = schemas.flatMap((schema) => schema.enum ?? (schema.type === 'boolean' ? ['true', 'false'] : []));
    const opensItem = typeof position.path.at(-1) === 'number';
    options = [
      ...(opensItem ? keyOptions(schemas, [], colon) : []),
      ...[...words, ...named('x-names')].map((label) => ({ label })),
    ];
  }
  return {
    from,
    options: [...new Map(options.map((option) => [option.label, option])).values()],
    validFor: /^[\p{L}\p{N}_]*$/u,
  };
}

/** The texts that an expression becomes when its last word is completed. */
export function completeExpression(text: string, vocabulary: Vocabulary, project: Project): Completion[] {
  const [, owner, word = ''] = LAST_WORD.exec(text) ?? [];
  if (/^\d/.test(owner ?? word)) return [];
  return expressionOptions(vocabulary, project, owner)
    .filter(({ label }) => label.startsWith(word) && label !== word)
    .map((option) => ({ ...option, label: text.slice(0, text.length - word.length) + option.label }));
}

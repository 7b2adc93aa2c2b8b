// What may be written: the server's JSON Schema and manifest, and the lists that are made from them.
import type { Item, Project } from './project';
import { type Path, findKey } from './yaml-read';
import type { Value } from './yaml-write';

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  default?: Value;
  enum?: string[];
  examples?: string[];
  minimum?: number;
  maximum?: number;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  items?: Schema;
  anyOf?: Schema[];
  definitions?: Record<string, Schema>;
  'x-names'?: string;
  'x-keys'?: string;
}

export interface Declaration {
  name: string;
  description?: string;
  type?: string;
  kind?: string;
  built_in?: string;
  initial?: string;
  optional?: string;
  section?: string;
  parameters?: string[];
  args?: Declaration[];
  keys?: Declaration[];
}

export interface Vocabulary {
  schema: Schema;
  manifest: Record<string, Declaration[] | undefined>;
}

export interface Choice<T = string> {
  label: string;
  value: T;
  group?: string;
  hint?: string;
}

export const EXPRESSION: Schema = { $ref: '#/definitions/expression' };

export const keysOf = ({ schema }: Vocabulary, map: string) => schema.definitions?.[map]?.properties ?? {};

/** A schema and all that it refers to or offers as alternatives. */
export function expand(vocabulary: Vocabulary, schema: Schema): Schema[] {
  const referred = vocabulary.schema.definitions?.[schema.$ref?.split('/').at(-1) ?? ''];
  return [
    schema,
    ...[...(referred ? [referred] : []), ...(schema.anyOf ?? [])].flatMap((part) => expand(vocabulary, part)),
  ];
}

export function schemasAt(vocabulary: Vocabulary, path: Path): Schema[] {
  const within = (schema: Schema, step: string | number) => {
    if (typeof step === 'number') return schema.items;
    const keys = Object.keys(schema.properties ?? {});
    return (
      Object.values(schema.properties ?? {})[findKey(keys, step)] ??
      (schema.required?.[0] === 'tree' ? undefined : schema.additionalProperties)
    );
  };
  return path.reduce<Schema[]>(
    (schemas, step) => [...new Set(schemas.flatMap((schema) => expand(vocabulary, within(schema, step) || {})))],
    [vocabulary.schema],
  );
}

/** The map form of a kind of node or an action, whose first required key is its name. */
export function nodeSchema({ schema }: Vocabulary, kind: string): Schema | undefined {
  return schema.definitions?.node?.anyOf?.find(({ required }) => required?.[0]?.toLowerCase() === kind.toLowerCase());
}

export function namesIn(vocabulary: Vocabulary, project: Project, section: string): string[] {
  const isDeclared = section === 'handlers' || section === 'targets';
  return isDeclared ? (vocabulary.manifest[section] ?? []).map(({ name }) => name) : project.names(section);
}

export function boardKeys({ manifest }: Vocabulary, project: Project): (Choice & { type?: string })[] {
  const written = project.definitions('boards').flatMap((board) =>
    board
      .get('keys')
      .entries()
      .map((key) => ({
        name: `${board.key}.${key.key}`,
        type: key.get('type').word || (key.isList ? 'position' : /^(true|false)$/.test(key.word) ? 'bool' : 'number'),
        description: key.get('description').text,
      })),
  );
  const declared = (manifest.boards ?? []).flatMap((board) =>
    (board.keys ?? []).map((key) => ({ ...key, name: `${board.name}.${key.name}` })),
  );
  return [...written, ...declared].map(({ name, type, description }) => ({
    label: name,
    value: asScore(name, type),
    type,
    group: 'Boards',
    hint: description,
  }));
}

/** A consideration needs a number or a bool, so of anything else it asks whether there is one. */
const asScore = (expression: string, type = 'number') =>
  ['position', 'agent', 'link', 'name', 'route'].includes(type) ? `exists(${expression})` : expression;

/** Expressions that a consideration can take as they are. */
export function inputChoices(vocabulary: Vocabulary, project: Project, hasTarget: boolean): Choice[] {
  const { properties = [], inputs = [] } = vocabulary.manifest;
  const owners = hasTarget ? ['self', 'target'] : ['self'];
  const uses = ({ name, parameters = [] }: Declaration) => {
    if (!parameters.length) return [name];
    if (parameters.join() === 'agent') return owners.map((owner) => `${owner}.${name}`);
    if (parameters.join() === 'link') return [`threat.${name}`];
    return parameters.join() === 'name' && name.endsWith('_for')
      ? project.names('duties').map((duty) => `${name}('${duty}')`)
      : [];
  };
  const choices = [...properties.map((property) => ({ ...property, parameters: ['agent'] })), ...inputs].flatMap(
    (input) =>
      uses(input).map((use) => {
        const value = asScore(use, input.type);
        return { label: value, value, group: input.built_in ? 'Built in' : 'The game', hint: input.description };
      }),
  );
  return [...new Map([...choices, ...boardKeys(vocabulary, project)].map((choice) => [choice.value, choice])).values()];
}

function firstValue(project: Project, { type, section }: Declaration): Value {
  if (section) return project.names(section)[0] ?? section.replace(/s$/, '');
  const usual: Record<string, Value> = {
    position: 'self.position',
    agent: 'self',
    link: 'threat',
    name: 'unnamed',
    bool: true,
    route: project.names('routes')[0] ?? [[0, 0]],
  };
  return usual[type ?? ''] ?? 1;
}

/** The node as a map with the arguments that it cannot do without, or undefined if it needs none. */
export function neededArguments(project: Project, { name, args = [] }: Declaration): Record<string, Value> | undefined {
  const needed = args.filter(({ initial, optional }) => initial === undefined && !optional);
  const entries = needed.map((arg) => [arg === args[0] ? name : arg.name, firstValue(project, arg)] as const);
  return needed.length ? { [name]: null, ...Object.fromEntries(entries) } : undefined;
}

/** Whether there is something for each name that the node needs, or it is of a section that the caller adds to. */
export const canBeFilledIn = (project: Project, { args = [] }: Declaration, defined: string[]) =>
  args.every(
    ({ section, initial, optional }) =>
      !section || initial !== undefined || optional || defined.includes(section) || project.names(section).length,
  );

const PARAMETER_TYPES = ['bool', 'number', 'position', 'agent', 'link', 'name', 'route'];

/** The node that runs a subtree, with a value for each parameter that has no default. */
function callOf(tree: Item): Value {
  const given = tree
    .get('parameters')
    .entries()
    .flatMap((parameter) => {
      const type = parameter.get('initial').exists ? '' : parameter.get('type').word || parameter.word;
      return PARAMETER_TYPES.includes(type)
        ? [[parameter.key, firstValue(tree.project, { name: parameter.key, type })] as const]
        : [];
    });
  return { tree: tree.key, ...Object.fromEntries(given) };
}

/** Whether it or a subtree of it speaks of `target`, and so loads only in a utility action with `for_each`. */
function needsTarget(part: Item, callers: string[] = []): boolean {
  if (['log', 'name', 'description', 'utility'].includes(part.key) && part.path.length > 2) return false;
  if (typeof part.value !== 'string')
    return [...part.items(), ...part.entries()].some((inner) => needsTarget(inner, callers));
  const subtree = part.key === 'tree' && !callers.includes(part.value) && part.project.definition('trees', part.value);
  return subtree ? needsTarget(subtree, [...callers, part.value]) : /(?<![\w.'])target\b/.test(part.value);
}

/** Nodes that load as they are, for the user to go on from. */
export function methodChoices({ manifest }: Vocabulary, project: Project, defined: string[] = []): Choice<Value>[] {
  const leaves = (manifest.actions ?? []).filter(({ kind }) => kind !== 'decorator' && kind !== 'composite');
  const actions = leaves
    .filter((action) => canBeFilledIn(project, action, defined))
    .map((action) => ({
      label: action.name,
      value: neededArguments(project, action) ?? action.name,
      group: action.built_in ? 'Built in' : 'The game',
      hint: action.description,
    }));
  const nodes: Record<string, Value> = { wait: { wait: 1 }, wait_forever: 'wait_forever', log: { log: 'Here.' } };
  return [
    ...actions,
    ...Object.entries(nodes).map(([label, value]) => ({ label, value, group: 'Built in' })),
    ...project
      .definitions('trees')
      .filter((tree) => !needsTarget(tree))
      .map((tree) => ({ label: tree.key, value: callOf(tree), group: 'Trees' })),
  ];
}

// Finds where the user's files mention something by name, so that renaming or deleting it can follow.
import type { Item, Project } from './project';
import { type Vocabulary, schemasAt } from './vocabulary';

/** A scalar that mentions the name, or a key that is the name. */
export interface Use {
  item: Item;
  rename(to: string): void;
}

const AGENT_KEYS = ['agent', 'target', 'by', 'ward', 'track', 'leader', 'winner'];
/** The sections that define names which expressions can use bare. */
const IN_EXPRESSIONS = ['route', 'point'];

const escaped = (text: string) => text.replace(/[^\w\s]/g, '\\$&');

function* everything(item: Item): Generator<Item> {
  yield item;
  for (const part of [...item.items(), ...item.entries()]) yield* everything(part);
}

/** An action's argument of the type `name` is a word, though it may be spelt like a route. */
function isWordArgument({ manifest }: Vocabulary, item: Item): boolean {
  const keys = item.parent.entries().map(({ key }) => key);
  const action = manifest.actions?.find(({ name }) => keys.includes(name));
  const argument = action?.name === item.key ? action.args?.[0] : action?.args?.find(({ name }) => name === item.key);
  return argument?.type === 'name';
}

function patternOfDefinition(vocabulary: Vocabulary, item: Item, kind: string, name: string): RegExp | undefined {
  const schemas = schemasAt(vocabulary, item.path);
  if (schemas.some((schema) => schema['x-names'] === `${kind}s`)) return new RegExp(`^${name}$`);
  const isExpression = schemas.some(({ $ref }) => $ref?.endsWith('/expression'));
  if (!isExpression || !IN_EXPRESSIONS.includes(kind) || isWordArgument(vocabulary, item)) return undefined;
  const definition = item.project.rootOf(item.file).at(item.path.slice(0, 2));
  if (
    definition
      .get('parameters')
      .entries()
      .some(({ key }) => key === name)
  )
    return undefined;
  const isBoardToo = item.project.names('boards').includes(name);
  const outsideQuotes = `(?=[^']*(?:'[^']*'[^']*)*$)`;
  return new RegExp(`(?<![\\w.])${name}(?![\\w(${isBoardToo ? '.' : ''}])${outsideQuotes}`, 'g');
}

/** What matches the name within this scalar, if the scalar is of a sort that can mention that kind of thing. */
function patternIn(vocabulary: Vocabulary, item: Item, kind: string, name: string): RegExp | undefined {
  const key = item.key.toLowerCase();
  const section = String(item.path[0]).toLowerCase();
  const isInScript = item.path.length === 3 && ['timeline', 'expect', 'squads'].includes(section);
  const whole = new RegExp(`^${name}$`);
  if (kind === 'agent') return isInScript && AGENT_KEYS.includes(key) ? whole : undefined;
  if (kind === 'squad' && isInScript && AGENT_KEYS.includes(key)) return new RegExp(`^${name}(?=\\.(\\d+|leader)$)`);
  if (kind === 'squad') return isInScript && ['squad', 'join'].includes(key) ? whole : undefined;
  if (['route', 'point', 'tree'].includes(kind)) return patternOfDefinition(vocabulary, item, kind, name);
  // A part of the level is named under a key, or in a call, that has its kind in its name.
  const event = item.parent.get('event').word || item.parent.get('never').word;
  const word = kind === 'light' ? '(?:light|lamp)' : kind === 'spot' ? '(?:spot|^use$)' : kind;
  if (section === 'expect' && key === 'name') return event === kind ? whole : undefined;
  if (new RegExp(word).test(key === 'tag' ? item.parent.key : key)) return new RegExp(`(?<=^'?)${name}(?='?$)`);
  return new RegExp(`(?<=${word}\\w*\\(\\s*['"])${name}(?=['"])`, 'g');
}

/** `kind` is as the files call it, in the singular: `agent`, `door`, `light`, `route`, `tree` and so on. */
export function findUses(vocabulary: Vocabulary, project: Project, kind: string, name: string): Use[] {
  const roots = project.files.filter(({ stock }) => !stock).map((file) => project.rootOf(file));
  const sections = roots.flatMap((root) => root.entries()).filter(({ key }) => key.toLowerCase() !== 'game');
  return sections.flatMap((section) =>
    [...everything(section)].flatMap((item): Use[] => {
      if (kind === 'area' && item.key === name && item.path.at(-2) === 'area_costs')
        return [{ item, rename: item.rename }];
      if (typeof item.value !== 'string' || !item.value.includes(name)) return [];
      const pattern = patternIn(vocabulary, item, kind, escaped(name));
      if (!pattern || item.value.search(pattern) < 0) return [];
      return [{ item, rename: (to) => item.set(item.text.replace(pattern, () => to)) }];
    }),
  );
}

/** Why a definition that expressions may mention cannot have this name, if it cannot. */
export function faultOfName(name: string, taken: string[], isWord: boolean): string | undefined {
  if (!name) return 'A name cannot be empty.';
  if (taken.includes(name)) return `The name ${name} is taken.`;
  const isFit = !isWord || /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name);
  return isFit ? undefined : 'This name must be one word, of letters, digits and underscores.';
}

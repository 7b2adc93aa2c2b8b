// A tree as its file has it, flattened into the rows of the editor.
import type { Item, Project } from '../project';
import { type Schema, type Vocabulary, nodeSchema } from '../vocabulary';

/** A key of a node that holds children. */
export interface Holder {
  item: Item;
  holds: 'node' | 'nodes' | 'branches' | 'states';
}

export interface Row {
  /** A gap is a missing `then` or `else`, which can be filled. */
  role: 'node' | 'branch' | 'state' | 'gap';
  /** All that moves with the row. */
  item: Item;
  /** What the row shows. It is within `item` if the row is disabled, and else the same. */
  shown: Item;
  kind: string;
  isDisabled: boolean;
  holders: Holder[];
  /** Where it stands. The root's is the root itself. */
  place: Holder;
  parent?: Row;
  depth: number;
}

/** A branch is disabled by this start of its `when`, or by a `when` of `false`. */
export const DISABLED_TEST = /^false(?: and \((.*)\))?$/s;

/** An option may be spelt like a kind, so the kind is the key whose options cover the rest. */
export function kindOf(vocabulary: Vocabulary, node: Item): string {
  if (node.isList) return 'sequence';
  const keys = node.entries().map(({ key }) => key.toLowerCase());
  const kinds = keys.filter((key) => nodeSchema(vocabulary, key));
  return (
    kinds.find((kind) => keys.every((key) => nodeSchema(vocabulary, kind)?.properties?.[key])) ??
    kinds[0] ??
    keys[0] ??
    node.text
  );
}

const isNode = (schema?: Schema) => schema?.$ref?.endsWith('/node') ?? false;

function holdersOf(vocabulary: Vocabulary, node: Item, kind: string): Holder[] {
  if (node.isList) return [{ item: node, holds: 'nodes' }];
  if (typeof node.value === 'string') return [];
  if (kind === 'selector' || kind === 'states')
    return [{ item: node.get(kind), holds: kind === 'states' ? 'states' : 'branches' }];
  const declared = vocabulary.manifest.actions?.find(({ name }) => name === kind)?.kind;
  if (declared === 'decorator' || declared === 'composite') {
    const item = node.get(node.get('do').exists ? 'do' : kind);
    return [{ item, holds: declared === 'composite' && item.isList ? 'nodes' : 'node' }];
  }
  const holders = Object.entries(nodeSchema(vocabulary, kind)?.properties ?? {}).flatMap(([key, schema]): Holder[] => {
    const item = node.get(key);
    if (isNode(schema.items)) return [{ item, holds: 'nodes' }];
    return isNode(schema) && (item.exists || key !== kind) ? [{ item, holds: 'node' }] : [];
  });
  // A clean-up comes after what it cleans up.
  return holders.sort((a, b) => Number(a.item.key === 'finally') - Number(b.item.key === 'finally'));
}

/** Whether it is the wrapper that `disable` writes. */
const disables = (node: Item) =>
  node.get('if').word === 'false' &&
  node.get('then').exists &&
  ['', 'fail', 'wait_forever'].includes(node.get('else').text);

function rowOf(vocabulary: Vocabulary, item: Item, place: Holder, parent?: Row): Row {
  const common = { item, shown: item, place, parent, depth: parent ? parent.depth + 1 : 0 };
  if (place.holds === 'branches' || place.holds === 'states') {
    const role = place.holds === 'states' ? 'state' : 'branch';
    const isDisabled = DISABLED_TEST.test(item.get('when').text);
    return { ...common, role, kind: role, isDisabled, holders: [{ item: item.get('do'), holds: 'node' }] };
  }
  if (!item.exists) return { ...common, role: 'gap', kind: '', isDisabled: false, holders: [] };
  const isDisabled = disables(item);
  const shown = isDisabled ? item.get('then') : item;
  const kind = kindOf(vocabulary, shown);
  return { ...common, role: 'node', shown, kind, isDisabled, holders: holdersOf(vocabulary, shown, kind) };
}

const childrenOf = ({ item, holds }: Holder) =>
  holds === 'node' ? [item] : holds === 'states' ? item.entries() : item.items();

/** A definition with `parameters` or a `description` has its tree under `do`. */
export function rootOf(tree: Item): Item {
  const isWrapped = tree.entries().every(({ key }) => ['do', 'parameters', 'description'].includes(key.toLowerCase()));
  return isWrapped && tree.get('do').exists ? tree.get('do') : tree;
}

/** In depth-first order. */
export function outline(vocabulary: Vocabulary, tree: Item): Row[] {
  const rows: Row[] = [];
  const visit = (place: Holder, parent?: Row) => {
    for (const child of childrenOf(place)) {
      const row = rowOf(vocabulary, child, place, parent);
      rows.push(row);
      for (const holder of row.holders) visit(holder, row);
    }
  };
  visit({ item: rootOf(tree), holds: 'node' });
  return rows;
}

export const isWithin = (row: Row | undefined, outer: Row): boolean =>
  row !== undefined && (row === outer || isWithin(row.parent, outer));

/** The named trees, and those that are written in a type or an agent, by what the editor calls them. */
export function treesOf(project: Project): Map<string, Item> {
  const owners = [...project.definitions('types'), ...project.list('agents')];
  const inPlace = owners.filter((owner) => owner.get('tree').exists && typeof owner.get('tree').value !== 'string');
  return new Map([
    ...project.definitions('trees').map((tree) => [tree.key, tree] as const),
    ...inPlace.map((owner) => [`${owner.get('name').text || owner.key}'s own`, owner.get('tree')] as const),
  ]);
}

// What can be done to the chosen row, from a button or a key.
import { pick } from '../focus';
import { type Item, unusedName } from '../project';
import type { Path } from '../yaml-read';
import {
  type Cargo,
  type Where,
  add,
  copy,
  duplicateState,
  extract,
  move,
  remove,
  toggleDisabled,
  unwrap,
} from './changes';
import type { Row } from './rows';

export interface Command {
  title: string;
  /** As keyOf writes it. */
  key: string;
  /** Whether it has a button too. */
  hasButton?: boolean;
  /** Falsy where it does not apply. */
  run: (() => Path | undefined) | false | undefined;
}

export const keyOf = ({
  key,
  ctrlKey,
  metaKey,
  altKey,
}: Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey'>) =>
  `${ctrlKey || metaKey ? 'Ctrl+' : ''}${altKey ? 'Alt+' : ''}${key.length === 1 ? key.toUpperCase() : key}`;

export function chooseRow(path: Path | undefined) {
  if (path) pick({ row: JSON.stringify(path) });
}

/** A new node goes into the chosen row if that takes children, and else after it. */
export const usualPlace = ({ holders }: Row): Where => (holders.length ? 'into' : 'after');

let clipboard: Cargo | undefined;

export function commandsFor(row: Row, rows: Row[], tree: Item): Command[] {
  const { role, parent } = row;
  const isNode = role === 'node';
  const isMovable = isNode || role === 'branch';
  const siblings = rows.filter((other) => other.place === row.place);
  const [before, after] = [-1, 1].map((way) => isMovable && siblings[siblings.indexOf(row) + way]);
  const outer = parent?.role === 'node' ? parent : parent?.parent;
  const [only, second] = rows.filter(
    (other) => other.role === 'node' && (other.parent?.role === 'node' ? other.parent : other.parent?.parent) === row,
  );
  const take = (then: () => Path | undefined) => () => {
    clipboard = copy(row);
    return then();
  };
  const duplicate = () => {
    const cargo = copy(row);
    return cargo ? add(row, 'after', cargo) : duplicateState(row);
  };
  const name = () => unusedName('subtree', tree.project.names('trees'));
  return [
    {
      title: 'Unwrap',
      key: 'U',
      hasButton: true,
      run: isNode && only && !second && (() => unwrap(row.item, only.item)),
    },
    { title: 'Duplicate', key: 'Ctrl+D', hasButton: true, run: role !== 'gap' && duplicate },
    {
      title: row.isDisabled ? 'Enable' : 'Disable',
      key: 'D',
      hasButton: true,
      run: isMovable && (() => toggleDisabled(row)),
    },
    { title: 'Extract', key: 'X', hasButton: true, run: isNode && parent && (() => extract(row, tree, name())) },
    { title: 'Delete', key: 'Delete', hasButton: true, run: role !== 'gap' && (() => remove(row)) },
    { title: 'Copy', key: 'Ctrl+C', run: isMovable && take(() => undefined) },
    { title: 'Cut', key: 'Ctrl+X', run: isMovable && take(() => remove(row)) },
    { title: 'Paste', key: 'Ctrl+V', run: () => clipboard && add(row, usualPlace(row), clipboard) },
    { title: 'Move up', key: 'Alt+ArrowUp', run: before && (() => move(row, before, 'before')) },
    { title: 'Move down', key: 'Alt+ArrowDown', run: after && (() => move(row, after, 'after')) },
    { title: 'Move out', key: 'Alt+ArrowLeft', run: outer?.parent && (() => move(row, outer, 'after')) },
    {
      title: 'Move in',
      key: 'Alt+ArrowRight',
      run: before && before.holders.length > 0 && (() => move(row, before, 'into')),
    },
  ];
}

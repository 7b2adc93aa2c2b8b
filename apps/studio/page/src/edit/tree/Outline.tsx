// The rows of a tree: choosing, folding, dragging, and the keys.
import { type DragEvent, type KeyboardEvent, useState } from 'react';
import { Rows } from '../../Rows';
import { useStudio } from '../../store';
import { Icon } from '../fields';
import type { Value } from '../yaml-write';
import { type Where, addValue, canMove, move } from './changes';
import { type Command, chooseRow, keyOf } from './commands';
import { DISABLED_TEST, type Row } from './rows';

const ROW_HEIGHT = 23;
const INDENT = 14;

/** What is being dragged. A drag's own data cannot be read until the drop, and a row needs it before. */
let dragged: { row: Row } | { value: Value } | undefined;

export const draggable = (cargo: typeof dragged) => ({
  draggable: true,
  onDragStart(event: DragEvent) {
    event.dataTransfer.setData('application/x-picket-node', '');
    dragged = cargo;
  },
  onDragEnd: () => (dragged = undefined),
});

function Summary({ row: { role, kind, shown, holders, place } }: { row: Row }) {
  if (role === 'gap') return <span className="dim">{shown.key}: nothing</span>;
  if (role === 'state') {
    const exits = shown
      .get('transitions')
      .items()
      .map((transition) => transition.get('to').text);
    return (
      <>
        <b className="outline-guard">{shown.key}</b>{' '}
        <span className="dim">{exits.length > 0 && `→ ${exits.join(', ')}`}</span>
      </>
    );
  }
  if (role === 'branch') {
    const test = shown.get('when').text.replace(DISABLED_TEST, '$1');
    return (
      <span className="outline-guard">
        <b>{shown.get('name').text}</b> {test ? `when ${test}` : 'otherwise'}
      </span>
    );
  }
  const isArgument = ({ key }: { key: string }) =>
    key !== 'transitions' && !holders.some(({ item }) => item.key === key.toLowerCase());
  const words = shown
    .entries()
    .filter(isArgument)
    .map(({ key, text }) => (key.toLowerCase() === kind ? text : `${key}: ${text}`));
  const slot = ['then', 'else', 'finally'].find((key) => place.holds === 'node' && key === place.item.key);
  return (
    <>
      {slot && <span className="outline-guard">{slot} </span>}
      <b>{kind}</b> <span className="dim">{words.join(', ')}</span>
    </>
  );
}

function whereIn({ currentTarget, clientY }: DragEvent, row: Row): Where {
  const share = (clientY - currentTarget.getBoundingClientRect().top) / ROW_HEIGHT;
  if (!row.holders.length) return share < 0.5 ? 'before' : 'after';
  return share < 0.25 ? 'before' : share < 0.75 ? 'into' : 'after';
}

interface Props {
  rows: Row[];
  chosen: Row;
  running: Set<Row>;
  commands: Command[];
}

export function Outline({ rows, chosen, running, commands }: Props) {
  const problems = useStudio((state) => state.status?.problems) ?? [];
  const [folded, setFolded] = useState<string[]>([]);
  const [drop, setDrop] = useState<{ row: Row; where: Where }>();
  const isOpen = (row: Row) => !folded.includes(row.item.id);
  const isInView = ({ parent }: Row): boolean => !parent || (isOpen(parent) && isInView(parent));
  const shown = folded.length ? rows.filter((row) => row === chosen || isInView(row)) : rows;
  const index = shown.indexOf(chosen);
  const fold = (row: Row) =>
    setFolded(isOpen(row) ? [...folded, row.item.id] : folded.filter((id) => id !== row.item.id));
  const goTo = (row?: Row) => chooseRow(row?.item.path);
  const canFold = chosen.holders.length > 0;
  const focus = (selector: string) => document.querySelector<HTMLElement>(selector)?.focus();

  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, (() => void) | undefined> = {
      ArrowUp: () => goTo(shown[index - 1]),
      ArrowDown: () => goTo(shown[index + 1]),
      ArrowLeft: () => (canFold && isOpen(chosen) ? fold(chosen) : goTo(chosen.parent)),
      ArrowRight: () => (isOpen(chosen) ? goTo(shown[index + 1]) : fold(chosen)),
      A: () => focus('.palette input'),
      Enter: () => focus('.node-fields :is(input, select)'),
    };
    const command = commands.find(({ key }) => key === keyOf(event));
    const moving = moves[keyOf(event)];
    if (!command && !moving) return;
    event.preventDefault();
    moving?.();
    if (command?.run) chooseRow(command.run());
  }

  function onDragOver(event: DragEvent, row: Row) {
    const where = whereIn(event, row);
    if (!dragged || ('row' in dragged && !canMove(dragged.row, row, where))) return;
    event.preventDefault();
    if (drop?.row !== row || drop.where !== where) setDrop({ row, where });
  }

  function onDrop(event: DragEvent, row: Row) {
    const where = whereIn(event, row);
    setDrop(undefined);
    if (dragged) chooseRow('row' in dragged ? move(dragged.row, row, where) : addValue(row, where, dragged.value));
    dragged = undefined;
  }

  function draw(row: Row, position: number) {
    const problem = row.item.problem(problems);
    const looks = {
      running: running.has(row),
      faulty: problem !== undefined,
      disabled: row.isDisabled,
      [`drop-${drop?.where}`]: drop?.row === row,
    };
    return (
      <div
        key={row.item.id}
        id={`outline-row-${position}`}
        role="treeitem"
        aria-level={row.depth + 1}
        aria-selected={row === chosen}
        aria-expanded={row.holders.length ? isOpen(row) : undefined}
        className={['outline-row', ...Object.keys(looks).filter((look) => looks[look])].join(' ')}
        style={{ paddingLeft: 4 + row.depth * INDENT }}
        title={problem}
        onClick={() => goTo(row)}
        onDragOver={(event) => onDragOver(event, row)}
        onDragLeave={() => setDrop(undefined)}
        onDrop={(event) => onDrop(event, row)}
        {...(row.parent && draggable({ row }))}
      >
        <span className="outline-fold" onClick={() => row.holders.length && fold(row)}>
          {row.holders.length > 0 && <Icon name={isOpen(row) ? 'down' : 'right'} />}
        </span>
        <span className="ellipsis">
          <Summary row={row} />
        </span>
      </div>
    );
  }

  return (
    <div
      className="outline"
      role="tree"
      aria-label="Nodes"
      aria-activedescendant={`outline-row-${index}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <Rows className="outline-rows" count={shown.length} rowHeight={ROW_HEIGHT} current={index}>
        {(first, end) => shown.slice(first, end).map((row, offset) => draw(row, first + offset))}
      </Rows>
    </div>
  );
}

export const focusOutline = () => document.querySelector<HTMLElement>('.outline')?.focus();

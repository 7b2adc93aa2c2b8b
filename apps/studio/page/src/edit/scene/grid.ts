// Painting the cells of a level's grid.
import { isScalar } from 'yaml';
import type { Point } from '../Handle';
import type { Item, Project } from '../project';
import { pasteClip } from '../yaml-clip';
import { apply, setValue } from '../yaml-edit';
import { makeRoomForBlock } from '../yaml-layout';
import { type Path, parse, startOf } from '../yaml-read';

export const BRUSHES = { Wall: '#', 'Low wall': '=', Floor: '.' };

/** Painting this many cells beyond the edge makes the grid grow. Further off it is more likely a slip. */
const MOST_GROWTH = 32;

/** In the last file that has one, since that is the one that counts. */
export function levelOf(project: Project): Item {
  const levels = project.files.map((file) => project.rootOf(file).get('level'));
  return levels.findLast(({ exists }) => exists) ?? project.opened.get('level');
}

export const rowsOf = (grid: unknown) => (typeof grid === 'string' ? (grid.match(/\S+/g) ?? []) : []);

function writeRows(text: string, path: Path, rows: string[]): string {
  const file = parse(text);
  const { node } = file.find(path) ?? {};
  if (isScalar(node) && node.type === 'BLOCK_LITERAL') {
    const from = file.lineEnd(startOf(node));
    const margin = /\n( +)\S/.exec(text.slice(from))?.[1];
    return apply(file, [[from, file.endOf(node), rows.map((row) => `\n${margin}${row}`).join('')]]);
  }
  const value = `${rows.join('\n')}\n`;
  const clip = { value, text: `|\n  ${rows.join('\n  ')}`, flow: JSON.stringify(value), isBlock: false };
  return pasteClip(makeRoomForBlock(setValue(text, path, ''), path), path, { ...clip, above: [], beside: '' });
}

/** A room with a wall round it. */
export function addGrid(level: Item, columns: number, rows: number) {
  const inside = Array<string>(rows - 2).fill(`#${'.'.repeat(columns - 2)}#`);
  const grid = level.get('grid');
  grid.edit((text) => writeRows(text, grid.path, ['#'.repeat(columns), ...inside, '#'.repeat(columns)]));
}

/** Paints each cell that the line between two points passes through. */
export function paintStroke(level: Item, from: Point, to: Point, brush: string) {
  const grid = level.get('grid');
  const side = level.get('cell').number(1);
  grid.edit((text) => {
    const file = parse(text);
    const { node } = file.find(grid.path) ?? {};
    const rows = rowsOf(node && file.valueAt(node)).map((row) => [...row]);
    const [height, width] = [rows.length, rows[0]?.length ?? 0];
    const steps = Math.ceil((4 * Math.hypot(to[0] - from[0], to[1] - from[1])) / side) || 1;
    for (let step = 0; step <= steps; step++) {
      const cellAlong = (axis: 0 | 1) => Math.floor((from[axis] + ((to[axis] - from[axis]) * step) / steps) / side);
      const [column, row] = [cellAlong(0), cellAlong(1)];
      if (column < 0 || row < 0 || column >= width + MOST_GROWTH || row >= height + MOST_GROWTH) continue;
      (rows[row] ??= [])[column] = brush;
    }
    const length = rows.reduce((most, row) => Math.max(most, row.length), 0);
    const filled = Array.from(rows, (row = []) => Array.from({ length }, (_, at) => row[at] ?? BRUSHES.Floor).join(''));
    return writeRows(text, grid.path, filled);
  });
}

// A formation's slots, as the library lays them out on open ground.
import { get } from '../api';
import { useStudio } from '../store';
import { useLatest } from './answers';
import { snap } from './drag';
import type { Item } from './project';

/** Metres right and forward of the leader. */
export type Offset = [number, number];

const PREVIEW_MEMBERS = 6;
const MOST_SHOWN = 200;

const ask = async (query: { formation: string; count: number; again: number }) =>
  query.again ? get<Offset[] | null>('formation-slots', query) : null;

export function useSlots(formation: Item | undefined, squad: Item | undefined): Offset[] {
  const members =
    squad
      ?.get('members')
      .entries()
      .reduce((sum, type) => sum + type.number(0), 0) ?? 0;
  const again = useStudio(({ status }) => status?.run?.number ?? 0);
  const written = formation && shapeOf(formation) === 'slots' ? formation.get('slots').items().length : 0;
  const count = Math.min(Math.max(members, written) || PREVIEW_MEMBERS, MOST_SHOWN);
  return useLatest({ formation: formation?.key ?? '', count, again }, ask) ?? [];
}

export const shapeOf = (formation: Item) => formation.get('shape').word || 'line';

/** Writes the slot at `index`. Members past the end of the list file behind it, so those before it are written too. */
export function writeSlot(formation: Item, slots: Offset[], index: number, to: Offset) {
  const [right = 0, forward = 0] = formation.get('offset').numbers() ?? [];
  const asWritten = ([x, y]: Offset) => [snap(x - right, 0.1), snap(y - forward, 0.1)];
  const list = formation.get('slots');
  const all = list.items().map(({ value }) => value ?? null);
  all.push(...slots.slice(all.length, index).map(asWritten));
  all[Math.min(index, all.length)] = asWritten(to);
  list.set(all);
}

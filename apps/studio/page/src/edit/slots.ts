// A formation's slots, as the library lays them out on open ground.
import { get } from '../api';
import { useStudio } from '../store';
import { useLatest } from './answers';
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
  const count = Math.min(members > 0 ? members : PREVIEW_MEMBERS, MOST_SHOWN);
  return useLatest({ formation: formation?.key ?? '', count, again }, ask) ?? [];
}

export const shapeOf = (formation: Item) => formation.get('shape').word || 'line';

// Three-way merges of texts, line by line.
import { diff3Merge, diffIndices } from 'node-diff3';

/** Lines that both sides changed, each in its own way. */
export interface Clash {
  ours: string[];
  theirs: string[];
}

export type Side = keyof Clash;
export type Merge = (string[] | Clash)[];

/** diff3 takes changes to neighbouring lines for a clash. Null if they really do overlap. */
function applyBoth(base: string[], { ours, theirs }: Clash): string[] | null {
  const changes = [ours, theirs]
    .flatMap((side) => diffIndices(base, side))
    .map(({ buffer1: [from, length], buffer2Content: lines }) => ({ from, to: from + length, lines }))
    .sort((a, b) => a.from - b.from || a.to - b.to);
  const overlap = changes.some(({ from, to }, index) => {
    const before = changes[index - 1];
    return before && (from < before.to || to === before.from);
  });
  if (overlap) return null;
  return changes.reduceRight((all, { from, to, lines }) => [...all.slice(0, from), ...lines, ...all.slice(to)], base);
}

function narrow(base: string[], clash: Clash): Merge {
  const both = applyBoth(base, clash);
  if (both) return [both];
  if (base.length < 2 || clash.ours.length !== base.length || clash.theirs.length !== base.length) return [clash];
  return base.flatMap((line, index) => merge(line, clash.ours[index] ?? '', clash.theirs[index] ?? ''));
}

export function merge(base: string, ours: string, theirs: string): Merge {
  if (ours === base || theirs === base) return [(ours === base ? theirs : ours).split('\n')];
  return diff3Merge(ours.split('\n'), base.split('\n'), theirs.split('\n')).flatMap(({ ok = [], conflict }) =>
    conflict ? narrow(conflict.o, { ours: conflict.a, theirs: conflict.b }) : [ok],
  );
}

export const clashesOf = (merged: Merge) => merged.filter((part): part is Clash => !Array.isArray(part));

/** `choose` is asked about each clash, by its index among them. */
export function settle(merged: Merge, choose: (index: number) => Side = () => 'ours'): string {
  let index = 0;
  return merged.flatMap((part) => (Array.isArray(part) ? part : part[choose(index++)])).join('\n');
}

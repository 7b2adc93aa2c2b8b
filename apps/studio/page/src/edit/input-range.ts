// The span of inputs that a new curve should cover.
import { post } from '../api';
import { roundStep } from '../format';
import { getState } from '../store';
import type { Item } from './project';

export type Span = [from: number, to: number];

/** Those who run the utility set that `within` is part of; failing that the selected agent, whose tree may run it. */
function runners({ project, path }: Item): number[] {
  const { roster, selected } = getState();
  const runs = (own?: Item) =>
    own && (path[0] === 'utility' ? own.text === path[1] : own.path.every((step, depth) => step === path[depth]));
  const found = roster.flatMap((agent, place) =>
    runs(project.inherited(project.originOf(agent), 'utility')) ? place : [],
  );
  return found.length ? found : [selected ?? 0];
}

/** Round numbers that take in 0, 1 and every value that the input has in the present run. */
export async function spanOfInput(input: string, within: Item): Promise<Span> {
  const range = await post<Span | null>('input-range', { input, agents: runners(within) }).catch(() => null);
  const [least, most] = range ?? [0, 1];
  const outwards = (size: number) => Math.ceil(size / roundStep(size / 20)) * roundStep(size / 20);
  return [least < 0 ? -outwards(Math.max(-least, 1)) : 0, outwards(Math.max(most, 1))].map((end) =>
    Number(end.toPrecision(6)),
  ) as Span;
}

import { useMemo } from 'react';
import { useStudio } from '../../store';
import { useFocus, useSelected } from '../focus';
import type { Project } from '../project';
import { KINDS, type Thing, thingsOf } from './things';

/** Every thing, and the chosen one. Until the user chooses, that is the selected agent or its squad. */
export function useThings(project: Project): { things: Thing[]; chosen?: Thing } {
  const things = useMemo(() => KINDS.flatMap((kind) => thingsOf(project, kind)), [project]);
  const address = useFocus(({ picks }) => picks.thing);
  const agent = useSelected()?.name;
  const squad = useStudio(({ frame, selected }) => frame?.bodies.find((body) => body.agent === selected)?.squad);
  const named = (kind: string, name?: string) =>
    things.find((thing) => thing.kind.name === kind && thing.name === name);
  const chosen =
    address === undefined
      ? (named('agent', agent) ?? named('squad', squad))
      : things.find(({ item }) => item.address === address);
  return { things, chosen };
}

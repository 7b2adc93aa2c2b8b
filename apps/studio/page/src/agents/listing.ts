// The order in which agents are listed, which the list, the timeline and the arrow keys share.
import type { Body } from '../api';
import { type State, getState, select } from '../store';

export interface Member {
  agent: number;
  team: string;
  squad: string;
  /** A squad's leader that has no body. */
  virtual: boolean;
}

let last: Member[] = [];

export function bodiesByAgent(bodies: Body[] = []): Map<number, Body> {
  return new Map(bodies.map((body) => [body.agent, body]));
}

function list({ roster, frame, search }: State): Member[] {
  const bodies = bodiesByAgent(frame?.bodies);
  // The dead stay under their squad, so that rows hold still.
  const lastSquads = new Map(frame?.gone.map(({ agent, squad }) => [agent, squad]));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const teams = new Map<string, Map<string, Member[]>>();
  roster.forEach((entry, agent) => {
    const body = bodies.get(agent);
    const squad = body?.squad ?? lastSquads.get(agent) ?? '';
    const member = { agent, team: body?.team ?? entry.team, squad, virtual: body?.virtual ?? false };
    const text = words.length ? [entry.name, entry.type, member.team, member.squad].join('\n').toLowerCase() : '';
    if (!words.every((word) => text.includes(word))) return;
    const team = teams.get(member.team) ?? new Map<string, Member[]>([['', []]]);
    const mates = team.get(squad) ?? [];
    mates.push(member);
    teams.set(member.team, team.set(squad, mates));
  });
  return [...teams.values()].flatMap((team) => [...team.values()].flat());
}

let inputs: unknown[] = [];

/** By team and squad, and filtered by the search. It is the same array for as long as it has the same contents. */
export function listing(state: State): Member[] {
  const now = [state.roster, state.frame, state.search];
  if (now.every((input, index) => input === inputs[index])) return last;
  inputs = now;
  const members = list(state);
  const same = (a: Member, b?: Member) =>
    a.agent === b?.agent && a.team === b.team && a.squad === b.squad && a.virtual === b.virtual;
  if (members.length !== last.length || !members.every((member, index) => same(member, last[index]))) last = members;
  return last;
}

export function moveSelection(way: 1 | -1) {
  const members = listing(getState());
  const next = members[members.findIndex(({ agent }) => agent === getState().selected) + way];
  if (next) select(next.agent);
}

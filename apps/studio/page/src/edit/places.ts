// The positions in the user's files that can be dragged on the map.
import type { Projection } from '../extension';
import { FLOOR_MARGIN } from '../map/camera';
import type { Point } from './Handle';
import { snap } from './drag';
import type { Item, Project } from './project';

export interface Place {
  item: Item;
  at: Point;
  label: string;
}

export interface Places {
  /** Agents, and squads with a virtual leader. */
  starts: (Place & { owner: Item })[];
  /** `caption` is drawn beside it. */
  marks: (Place & { caption: string })[];
  routes: { list: Item; label: string; points: Place[] }[];
}

/** Undefined unless it is written as numbers. */
export function pointOf(position: Item): Point | undefined {
  const numbers = position.numbers() ?? [];
  return numbers.length === 2 || numbers.length === 3 ? [numbers[0] ?? 0, numbers.at(-1) ?? 0] : undefined;
}

/** One with no height is on the lowest floor. One that `hangs` may be just under the next. */
export function isOnFloor(position: Item, { band: [low, high] }: Projection, hangs = false): boolean {
  const numbers = position.numbers() ?? [];
  const height = numbers.length === 3 ? (numbers[1] ?? 0) - (hangs ? FLOOR_MARGIN : 0) : -Infinity;
  return height >= low && height < high;
}

function placeOf(item: Item, label: string): Place[] {
  const at = pointOf(item);
  return at ? [{ item, label, at }] : [];
}

/** Keeps its height, if it has one. */
export function movedTo(item: Item, [x, z]: Point): number[] {
  return [snap(x, 0.1), ...(item.numbers()?.slice(1, -1) ?? []), snap(z, 0.1)];
}

export function findPlaces(project: Project): Places {
  const places: Places = { starts: [], marks: [], routes: [] };
  const add = (item: Item, label: string, caption = item.key) => {
    const points = item.items().flatMap((point, index) => placeOf(point, `${label}, waypoint ${index + 1}`));
    if (points.length) places.routes.push({ list: item, label, points });
    else places.marks.push(...placeOf(item, label).map((place) => ({ ...place, caption })));
  };
  const addFromNodes = (node: Item, label: string) => {
    for (const part of [...node.items(), ...node.entries()])
      if (['patrol', 'move_to'].includes(part.key.toLowerCase())) add(part, `${label}: ${part.key}`);
      else addFromNodes(part, label);
  };
  const own = (items: Item[]) => items.filter(({ file }) => !file.stock);

  for (const owner of own([...project.list('agents'), ...project.list('squads'), ...project.definitions('types')])) {
    const name = owner.get('name').text || owner.key;
    places.starts.push(...placeOf(owner.get('at'), `Start of ${name}`).map((place) => ({ ...place, owner })));
    for (const value of owner.get('set').entries()) add(value, `${name}: ${value.key}`);
    add(owner.get('patrol'), `${name}: patrol`);
    addFromNodes(owner.get('tree'), name);
  }
  for (const item of own([...project.definitions('points'), ...project.definitions('routes')])) add(item, item.key);
  for (const item of own([...project.definitions('trees'), ...project.definitions('utility')]))
    addFromNodes(item, item.key);
  for (const cue of own(project.list('timeline'))) {
    const who = cue.get('agent').text || cue.get('squad').text || 'sound';
    for (const key of ['move_to', 'place', 'at', 'fire_at', 'shoot', 'patrol'])
      add(cue.get(key), `${who} at ${cue.get('t').text} s: ${key}`, `${who}, ${cue.get('t').text} s`);
  }
  return places;
}

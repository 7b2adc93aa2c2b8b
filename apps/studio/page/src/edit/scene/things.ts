// The things that can be placed on the map: where files keep them, and adding, copying, renaming and deleting them.
import { type Point, ahead, bearing, distance } from '../Handle';
import { snap } from '../drag';
import { pick } from '../focus';
import { movedTo, pointOf } from '../places';
import { type Item, type Project, unusedName } from '../project';
import { asOneStep, fail, useSession } from '../session';
import { faultOfName, findUses } from '../uses';
import { type Vocabulary, schemasAt } from '../vocabulary';
import { copyClip, pasteClip } from '../yaml-clip';
import { appendItem, insertItem, setValue } from '../yaml-edit';
import { fitLines } from '../yaml-layout';
import type { Value } from '../yaml-write';
import { levelOf } from './grid';

/** Where a new thing goes. `place` writes a point as a position on the floor that is shown, or so far above it. */
export interface Site {
  from: Point;
  /** The end of the drag; undefined after a click. */
  to?: Point;
  place(point: Point, above?: number): number[];
}

export interface Kind {
  /** As the files call it. */
  name: string;
  title: string;
  path: string[];
  /** Whether its section maps names to things, and is no list. */
  isNamed?: boolean;
  color: string;
  hint: string;
  make(name: string, site: Site, project: Project): Value;
}

const LAMP_HEIGHT = 2.2;

const facing = ({ from, to }: Site): Record<string, Value> =>
  to ? { facing: (snap(bearing(from, to), 5) + 360) % 360 } : {};

const span = ({ from, to, place }: Site) => ({ from: place(from), to: place(to ?? [from[0] + 1, from[1]]) });

function box({ from, to, place }: Site, side: number) {
  if (!to) return { at: place(from), size: [side, side] };
  const size = [to[0] - from[0], to[1] - from[1]].map((length) => Math.max(snap(Math.abs(length), 0.1), 0.1));
  return { at: place([(from[0] + to[0]) / 2, (from[1] + to[1]) / 2]), size };
}

const TURNED = 'Click to place it, or drag to turn it too.';
const SPANNED = 'Drag from one end to the other.';
const BOXED = 'Click to place it, or drag from corner to corner.';

export const KINDS: Kind[] = [
  {
    name: 'agent',
    title: 'Agent',
    path: ['agents'],
    color: '#c3ccda',
    hint: TURNED,
    make: (name, site) => ({ name, at: site.place(site.from), ...facing(site) }),
  },
  {
    name: 'squad',
    title: 'Squad',
    path: ['squads'],
    color: '#7fa9c4',
    hint: TURNED,
    make(name, site, project) {
      const [type] = project.names('types');
      return { name, at: site.place(site.from), ...facing(site), ...(type && { members: { [type]: 3 } }) };
    },
  },
  {
    name: 'route',
    title: 'Route',
    path: ['routes'],
    isNamed: true,
    color: '#c3ccda',
    hint: 'Click each waypoint, then press Esc.',
    make: (_, { from, place }) => [place(from)],
  },
  {
    name: 'point',
    title: 'Point',
    path: ['points'],
    isNamed: true,
    color: '#c3ccda',
    hint: 'Click to name a position, for expressions.',
    make: (_, { from, place }) => place(from),
  },
  {
    name: 'light',
    title: 'Lamp',
    path: ['level', 'lights'],
    color: '#ffd970',
    hint: 'Click to place it, or drag out its radius.',
    make: (name, { from, to, place }) => ({
      name,
      at: place(from, LAMP_HEIGHT),
      ...(to && { radius: snap(distance(from, to), 0.1) }),
    }),
  },
  {
    name: 'door',
    title: 'Door',
    path: ['level', 'doors'],
    color: '#e0954f',
    hint: SPANNED,
    make: (name, site) => ({ name, ...span(site) }),
  },
  {
    name: 'obstacle',
    title: 'Obstacle',
    path: ['level', 'obstacles'],
    color: '#c9b79c',
    hint: BOXED,
    make: (name, site) => ({ name, ...box(site, 1) }),
  },
  {
    name: 'area',
    title: 'Area',
    path: ['level', 'areas'],
    color: '#b3d384',
    hint: BOXED,
    make: (name, site) => ({ name, ...box(site, 3) }),
  },
  {
    name: 'spot',
    title: 'Spot',
    path: ['spots'],
    color: '#e08ad6',
    hint: TURNED,
    make: (tag, site) => ({ tag, at: site.place(site.from), ...facing(site) }),
  },
  {
    name: 'connection',
    title: 'Connection',
    path: ['level', 'connections'],
    color: '#5ed3b4',
    hint: SPANNED,
    make: (name, site) => ({ name, ...span(site) }),
  },
];

export interface Thing {
  kind: Kind;
  item: Item;
  /** A spot's is its tag. Empty if it has none. */
  name: string;
  /** Its name, or else its kind and its number. */
  label: string;
}

const nameKeyOf = (kind: Kind) => (kind.name === 'spot' ? 'tag' : 'name');

/** Those of the user's own files. */
export function thingsOf(project: Project, kind: Kind): Thing[] {
  const sections = project.files.filter(({ stock }) => !stock).map((file) => project.rootOf(file).at(kind.path));
  return sections
    .flatMap((section) => (kind.isNamed ? section.entries() : section.items()))
    .map((item, index) => {
      const name = kind.isNamed ? item.key : item.get(nameKeyOf(kind)).text;
      return { kind, item, name, label: name || `${kind.title.toLowerCase()} ${index + 1}` };
    });
}

/** The keys that such a thing may have. */
export const keysOfKind = (vocabulary: Vocabulary, { path }: Kind) =>
  schemasAt(vocabulary, [...path, 0]).find(({ properties }) => properties)?.properties ?? {};

const namesOf = (project: Project, kind: Kind) =>
  kind.isNamed ? project.names(kind.path[0] ?? '') : thingsOf(project, kind).map(({ name }) => name);

export const choose = ({ address }: Item) => pick({ thing: address });

export function addThing(project: Project, kind: Kind, site: Site): Item {
  const section = (kind.path[0] === 'level' ? levelOf(project).parent : project.opened).at(kind.path);
  const name = unusedName(kind.title.toLowerCase(), namesOf(project, kind));
  const value = kind.make(name, site, project);
  const added = section.at([kind.isNamed ? name : section.items().length]);
  added.edit((text) =>
    fitLines(kind.isNamed ? setValue(text, added.path, value) : appendItem(text, section.path, value), section.path),
  );
  choose(added);
  return added;
}

/** The positions that move with it. */
export function positionsOf({ kind, item }: Thing): Item[] {
  if (kind.isNamed) return pointOf(item) ? [item] : item.items();
  return [...['at', 'from', 'to'].map((key) => item.get(key)), ...item.get('outline').items()].filter(pointOf);
}

function movePositions(positions: Item[], move: (point: Point) => Point, onto = (position: Item) => position) {
  for (const position of positions) {
    const point = pointOf(position);
    if (point) onto(position).set(movedTo(position, move(point)));
  }
}

export const shiftThing = (thing: Thing, [right, down]: Point) =>
  asOneStep(() => movePositions(positionsOf(thing), ([x, z]) => [x + right, z + down]));

export function centreOf(thing: Thing): Point | undefined {
  const points = positionsOf(thing).flatMap((position) => (pointOf(position) ? [pointOf(position) as Point] : []));
  const mean = (axis: 0 | 1) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return points.length ? [mean(0), mean(1)] : undefined;
}

/** Clockwise. What is made of several positions turns about their middle. */
export function turnThing(vocabulary: Vocabulary, thing: Thing, degrees: number) {
  const [positions, centre, facing] = [positionsOf(thing), centreOf(thing), thing.item.get('facing')];
  if (centre && positions.length > 1)
    asOneStep(() =>
      movePositions(positions, (at) => ahead(centre, bearing(centre, at) + degrees, distance(centre, at))),
    );
  else if (keysOfKind(vocabulary, thing.kind).facing) facing.set((facing.number(0) + degrees + 360) % 360);
}

/** The copy stands a metre to the right. A spot's keeps its tag, which many spots may share. */
export function duplicateThing(thing: Thing) {
  const { kind, item } = thing;
  const name = unusedName(thing.label.replace(/_\d+$/, '').replace(' ', '_'), namesOf(item.project, kind));
  const copy = item.parent.at([kind.isNamed ? name : Number(item.key) + 1]);
  asOneStep(() => {
    copy.edit((text) => {
      const clip = copyClip(text, item.path);
      const opened = kind.isNamed ? text : insertItem(text, item.parent.path, Number(copy.key), null);
      return clip ? fitLines(pasteClip(opened, copy.path, { ...clip, above: [] }), item.parent.path) : text;
    });
    if (!kind.isNamed && kind.name !== 'spot' && thing.name) copy.get('name').set(name);
    const inCopy = (position: Item) => copy.at(position.path.slice(item.path.length));
    movePositions(positionsOf(thing), ([x, z]) => [x + 1, z], inCopy);
  });
  choose(copy);
}

/** What mentions it. Nothing does if its name is also another's, or if a tag stands in for its name there. */
function usesOf(vocabulary: Vocabulary, { kind, item, name }: Thing) {
  if (!name || namesOf(item.project, kind).filter((other) => other === name).length > 1) return [];
  const isOverruled = ({ item: { path, key } }: { item: Item }) =>
    (path.at(-2) === 'area_costs' && item.get('tag').exists) || (key === 'winner' && item.get('team').exists);
  return findUses(vocabulary, item.project, kind.name, name).filter((use) => !isOverruled(use));
}

export function renameThing(vocabulary: Vocabulary, thing: Thing, name: string) {
  const { kind, item } = thing;
  const fault = faultOfName(name, kind.name === 'spot' ? [] : namesOf(item.project, kind), kind.isNamed ?? false);
  if (fault) return fail(fault);
  asOneStep(() => {
    for (const use of usesOf(vocabulary, thing)) use.rename(name);
    if (kind.isNamed) item.rename(name);
    else item.get(nameKeyOf(kind)).set(name);
  });
  choose(kind.isNamed ? item.parent.get(name) : item);
}

/** What has no meaning without the thing: a whole entry of the script, or a key that only refers to it. */
function dependentOf(use: Item, name: string): Item[] {
  const section = String(use.path[0]).toLowerCase();
  if (['timeline', 'expect'].includes(section)) return [use.project.rootOf(use.file).at(use.path.slice(0, 2))];
  const isSetting = section === 'squads' || (use.path.length === 4 && ['set', 'area_costs'].includes(use.parent.key));
  return isSetting && section !== 'trees' && [use.text, use.key].includes(name) ? [use] : [];
}

export function deleteThing(vocabulary: Vocabulary, thing: Thing) {
  const found = usesOf(vocabulary, thing).flatMap(({ item }) => dependentOf(item, thing.name));
  const dependents = [...new Map(found.map((item) => [item.address, item])).values()];
  asOneStep(() => {
    // From the last, so that the others keep their indices.
    for (const item of dependents.toReversed()) {
      const start = thing.item.get('at').value;
      if (item.key === 'leader' && start) item.parent.get('at').set(start);
      item.remove();
    }
    thing.item.remove();
  });
  pick({ thing: '' });
  const notice = `${thing.label} is deleted, with the entries that were about it: ${dependents.length}.`;
  if (dependents.length) useSession.setState({ notice });
}

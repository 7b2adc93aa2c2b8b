// The handles of the level's parts and of spots. Those of agents, squads and routes are in PlaceHandles.tsx.
import type { Projection } from '../../extension';
import { Handle, type Point, ahead, bearing, distance, pointsOf } from '../Handle';
import { snap } from '../drag';
import { useVocabulary } from '../fields';
import { isOnFloor, movedTo, pointOf } from '../places';
import type { Project } from '../project';
import { useThings } from './selection';
import { type Thing, centreOf, choose, keysOfKind, positionsOf, shiftThing } from './things';

/** More would hide the map. */
const MOST_SHOWN = 300;
const TURN_PIXELS = 26;

/** `across` is to its right. */
const offsetBy = (centre: Point, facing: number, across: number, along: number) =>
  ahead(ahead(centre, facing, along), facing + 90, across);

function outlineOf(thing: Thing, centre: Point): Point[] {
  const [width, depth = 0] = thing.item.get('size').numbers() ?? [];
  const facing = thing.item.get('facing').number(0);
  if (width === undefined) return positionsOf(thing).map((position) => pointOf(position) ?? centre);
  const signs = [-1, 1, 1, -1];
  return signs.map((sign, corner) => offsetBy(centre, facing, (sign * width) / 2, ((corner < 2 ? 1 : -1) * depth) / 2));
}

function Grips({ thing, centre, projection }: { thing: Thing; centre: Point; projection: Projection }) {
  const { item, label } = thing;
  const keys = keysOfKind(useVocabulary(), thing.kind);
  const positions = positionsOf(thing);
  const [width, depth = 0] = item.get('size').numbers() ?? [];
  const facing = item.get('facing').number(0);
  const radius = item.get('radius').number(thing.kind.name === 'light' ? Number(keys.radius?.default) : 0);
  const length = (metres: number) => Math.max(snap(Math.abs(metres), 0.1), 0.1);
  const grip = (what: string, at: Point, onDrag: (to: Point) => void) => (
    <Handle key={what} {...{ projection, at, onDrag }} label={`${label}: ${what}`} className="hollow" radius={4} />
  );
  const resize = (to: Point) => {
    const angle = ((bearing(centre, to) - facing) * Math.PI) / 180;
    item.get('size').set([Math.sin(angle), Math.cos(angle)].map((share) => length(2 * share * distance(centre, to))));
  };
  const tip = ahead(centre, facing, depth / 2 + TURN_PIXELS / projection.scale);
  const turns = keys.facing && positions.length === 1 && !radius;
  const [x, y] = projection.toScreen(...centre);
  return (
    <>
      {radius > 0 && <circle className="edit-guide" cx={x} cy={y} r={radius * projection.scale} />}
      {radius > 0 &&
        grip('radius', ahead(centre, 90, radius), (to) => item.get('radius').set(length(distance(centre, to))))}
      {width !== undefined && grip('size', offsetBy(centre, facing, width / 2, -depth / 2), resize)}
      {turns && <polyline className="edit-guide" points={pointsOf(projection, [centre, tip])} />}
      {turns && grip('facing', tip, (to) => item.get('facing').set((snap(bearing(centre, to), 5) + 360) % 360))}
      {positions.length > 1 &&
        positions.map((position, index) =>
          grip(
            position.path.at(-2) === 'outline' ? `corner ${index + 1}` : position.key,
            pointOf(position) ?? centre,
            (to) => position.set(movedTo(position, to)),
          ),
        )}
    </>
  );
}

export function ThingHandles({ project, projection }: { project: Project; projection: Projection }) {
  const { things, chosen } = useThings(project);
  const shown = things.filter(
    (thing) =>
      (thing.kind.path.length > 1 || thing.kind.name === 'spot') &&
      positionsOf(thing).some((position) => isOnFloor(position, projection, thing.kind.name === 'light')),
  );
  return shown.slice(0, MOST_SHOWN).map((thing) => {
    const centre = centreOf(thing) ?? [0, 0];
    const isChosen = thing === chosen;
    return (
      <g key={thing.item.address} style={{ color: thing.kind.color }}>
        <polygon
          className={isChosen ? 'edit-outline' : 'edit-guide'}
          points={pointsOf(projection, outlineOf(thing, centre))}
        />
        <Handle
          projection={projection}
          at={centre}
          label={`${thing.kind.title} ${thing.label}`}
          caption={isChosen ? thing.label : undefined}
          radius={isChosen ? 5.5 : 4}
          onPress={() => choose(thing.item)}
          onDrag={([x, z]) => shiftThing(thing, [x - centre[0], z - centre[1]])}
        />
        {isChosen && <Grips {...{ thing, centre, projection }} />}
      </g>
    );
  });
}

import { useMemo } from 'react';
import type { Projection } from '../extension';
import { getState, select, useStudio } from '../store';
import { Handle, type Point, ahead, bearing, distance, pointsOf } from './Handle';
import { snap } from './drag';
import { pick, useSelected } from './focus';
import { type Place, type Places, findPlaces, isOnFloor, movedTo } from './places';
import type { Project } from './project';

/** Of each kind. More would hide the map. */
const MOST_SHOWN = 300;
const START_PIXELS = 12;
const FACING_PIXELS = 28;
const CAPTION_PIXELS = 56;

/** A caption gives way to the name of an agent that stands by it. */
function useNearness({ scale }: Projection): (at: Point) => boolean {
  const bodies = useStudio((state) => state.frame?.bodies) ?? [];
  return (at) => bodies.some(({ x, z }) => distance(at, [x, z]) * scale < CAPTION_PIXELS);
}

function Route({ route: { list, points }, projection }: { route: Places['routes'][number]; projection: Projection }) {
  return (
    <g className="edit-route">
      {/* A route is walked round and round, so its last leg leads back to its start. */}
      {points.slice(0, points.length > 2 ? undefined : -1).map((from, index) => {
        const { at } = points[(index + 1) % points.length] as Place;
        return (
          <g key={index}>
            <polyline className="edit-guide" points={pointsOf(projection, [from.at, at])} />
            <polyline
              className="edit-leg"
              points={pointsOf(projection, [from.at, at])}
              onPointerDown={(event) => event.stopPropagation()}
              onDoubleClick={(event) => {
                event.stopPropagation();
                list.insert(Number(from.item.key) + 1, movedTo(from.item, projection.pointAt(event)));
              }}
            >
              <title>Double-click to add a waypoint</title>
            </polyline>
          </g>
        );
      })}
      {points.map(({ item, at, label }) => (
        <Handle
          key={item.key}
          {...{ projection, at, label }}
          className="hollow"
          radius={4.5}
          onDrag={(to) => item.set(movedTo(item, to))}
          onPress={() => pick({ thing: list.address })}
          onDoubleClick={() => points.length > 1 && item.remove()}
        />
      ))}
    </g>
  );
}

function Start({
  start: { item, at, label, owner },
  projection,
}: {
  start: Places['starts'][number];
  projection: Projection;
}) {
  const name = owner.get('name').text;
  const isSelected = useSelected()?.name.replace(/\.leader$/, '') === name;
  const isNear = useNearness(projection);
  const tip = ahead(at, owner.get('facing').number(0), FACING_PIXELS / projection.scale);
  const turn = (to: Point) => owner.get('facing').set((snap(bearing(at, to), 5) + 360) % 360);
  const choose = () => {
    const place = getState().roster.findIndex((agent) => agent.name === name || agent.name === `${name}.leader`);
    if (place >= 0) select(place);
    pick({ thing: owner.address });
  };
  return (
    <g>
      {isSelected && <polyline className="edit-guide" points={pointsOf(projection, [at, tip])} />}
      <Handle
        {...{ projection, at, label }}
        className="start"
        caption={isNear(at) ? undefined : `${name} starts`}
        radius={START_PIXELS}
        onPress={choose}
        onDrag={(to) => item.set(movedTo(item, to))}
      />
      {isSelected && (
        <Handle projection={projection} at={tip} label={`First facing of ${name}`} radius={3.5} onDrag={turn} />
      )}
    </g>
  );
}

export function PlaceHandles({ project, projection }: { project: Project; projection: Projection }) {
  const { starts, marks, routes } = useMemo(() => findPlaces(project), [project]);
  const isNear = useNearness(projection);
  const isShown = ({ item }: Place) => isOnFloor(item, projection);
  return (
    <g className="edit-places">
      {starts
        .filter(isShown)
        .slice(0, MOST_SHOWN)
        .map((start) => (
          <Start key={start.item.address} start={start} projection={projection} />
        ))}
      {routes
        .filter(({ points }) => points.some(isShown))
        .slice(0, MOST_SHOWN)
        .map((route) => (
          <Route key={route.list.address} route={route} projection={projection} />
        ))}
      {marks
        .filter(isShown)
        .slice(0, MOST_SHOWN)
        .map(({ item, at, label, caption }) => (
          <Handle
            caption={isNear(at) ? undefined : caption}
            key={item.address}
            {...{ projection, at, label }}
            className="hollow"
            radius={4.5}
            onPress={() => pick({ thing: item.address })}
            onDrag={(to) => item.set(movedTo(item, to))}
          />
        ))}
    </g>
  );
}

import { useState } from 'react';
import type { Body } from '../api';
import type { Projection } from '../extension';
import { useStudio } from '../store';
import { Handle, type Point, ahead, bearing, distance, pointsOf, wrapped } from './Handle';
import { useConeColor } from './SensorInspector';
import { snap } from './drag';
import { sensorsOf, useFocus, useSensor } from './focus';
import type { Item, Project } from './project';

const ARC_STEPS = 48;

/** The selected agent if it has the sensor, else the first that does. */
function useCarrier(project: Project, sensor: Item | undefined): Body | undefined {
  const bodies = useStudio((state) => state.frame?.bodies) ?? [];
  const roster = useStudio((state) => state.roster);
  const selected = useStudio((state) => state.selected);
  const carries = ({ agent }: Body) =>
    sensor && sensorsOf(project, project.originOf(roster[agent])).includes(sensor.key);
  return bodies.find((body) => body.agent === selected && carries(body)) ?? bodies.find(carries);
}

export function ConeHandles({ project, projection }: { project: Project; projection: Projection }) {
  const sensor = useSensor(project);
  const chosen = useFocus((state) => state.cone);
  const colorOf = useConeColor();
  const carrier = useCarrier(project, sensor);
  // An edit can make the agent turn or walk off, which must not pull the cone from under the pointer.
  const [held, hold] = useState<Body>();
  const body = held ?? carrier;
  if (!sensor || !body) return null;
  const eye: Point = [body.x, body.z];

  const draw = (cone: Item, index: number) => {
    const fov = Math.min(cone.get('fov').number(0), 360);
    const range = cone.get('range').number(0);
    const middle = body.facing + cone.get('offset').number(0);
    const arc = Array.from({ length: ARC_STEPS + 1 }, (_, i) =>
      ahead(eye, middle + fov * (i / ARC_STEPS - 0.5), range),
    );
    const color = colorOf(cone);
    const grip = (what: string, at: Point, onDrag: (to: Point) => void, className = '') => (
      <Handle
        {...{ projection, at, color, onDrag, className }}
        label={`Cone ${index + 1}: ${what}`}
        radius={index === chosen ? 5.5 : 4}
        onPress={() => {
          hold(body);
          useFocus.setState({ cone: index });
        }}
        onRelease={() => hold(undefined)}
      />
    );
    const widen = (to: Point) => cone.get('fov').set(snap(2 * Math.abs(wrapped(bearing(eye, to) - middle)), 1));
    const turn = (to: Point) => cone.get('offset').set(wrapped(snap(bearing(eye, to) - body.facing, 5)));
    return (
      <g key={index} style={{ color }}>
        {index === chosen && (
          <>
            <polygon className="edit-outline" points={pointsOf(projection, fov < 360 ? [eye, ...arc] : arc)} />
            <polyline className="edit-guide" points={pointsOf(projection, [eye, ahead(eye, middle, range)])} />
            {grip('left edge', ahead(eye, middle - fov / 2, range), widen)}
            {grip('right edge', ahead(eye, middle + fov / 2, range), widen)}
            {grip('offset', ahead(eye, middle, range * 0.6), turn, 'hollow')}
          </>
        )}
        {grip('range', ahead(eye, middle, range), (to) => cone.get('range').set(snap(distance(eye, to), 0.1)))}
      </g>
    );
  };
  return <g>{sensor.get('cones').items().map(draw)}</g>;
}

import { useState } from 'react';
import type { Body } from '../api';
import type { Projection } from '../extension';
import { useStudio } from '../store';
import { Handle, type Point, ahead, pointsOf } from './Handle';
import { snap } from './drag';
import { isOn, useVocabulary } from './fields';
import { useSquad } from './focus';
import type { Project } from './project';
import { type Offset, shapeOf, useSlots, writeSlot } from './slots';
import { keysOf } from './vocabulary';

const LEAST_SPACING = 0.1;

/** The formation about its leader, or about the selected agent if no squad has it. */
export function SlotHandles({ project, projection }: { project: Project; projection: Projection }) {
  const { squad, formation } = useSquad(project);
  const slots = useSlots(formation, squad);
  const keys = keysOf(useVocabulary(), 'formation');
  const name = squad?.get('name').text;
  const leader = useStudio(({ frame, selected }) =>
    frame?.bodies.find((body) => (squad ? body.leads && body.squad === name : body.agent === selected)),
  );
  const [held, hold] = useState<Body>();
  const body = held ?? leader;
  if (!formation || !body) return null;

  const heading = isOn(formation.get('turn_with_leader'), true) ? body.facing : 0;
  const place = ([right, forward]: Offset) => ahead(ahead([body.x, body.z], heading, forward), heading + 90, right);
  const offsetOf = ([x, z]: Point): Offset => {
    const along = (degrees: number) =>
      ahead([0, 0], degrees, 1).reduce((sum, part, axis) => sum + part * (axis ? z - body.z : x - body.x), 0);
    return [along(heading + 90), along(heading)];
  };
  const [centreRight = 0, centreForward = 0] = formation.get('offset').numbers() ?? [];
  const fromCentre = ([right, forward]: Offset): Offset => [right - centreRight, forward - centreForward];
  const adjust = (key: string, change: (old: number) => number) => {
    const old = formation.get(key).number(Number(keys[key]?.default));
    formation.get(key).set(Math.max(snap(change(old), 0.1), LEAST_SPACING));
  };
  const stretch = (key: string, from: number, to: number) => {
    if (Math.abs(from) > 0.01) adjust(key, (old) => (old * to) / from);
  };
  const moveSlot = (slot: Offset, index: number, point: Point) => {
    const [from, to] = [fromCentre(slot), fromCentre(offsetOf(point))];
    const shape = shapeOf(formation);
    if (shape === 'slots') {
      writeSlot(formation, slots, index, offsetOf(point));
    } else if (shape === 'circle') {
      adjust('radius', (old) => old + Math.hypot(...to) - Math.hypot(...from));
    } else if (shape !== 'rule') {
      stretch('column_spacing', from[0], to[0]);
      stretch('row_spacing', from[1], to[1]);
    }
  };
  const holding = { projection, onPress: () => hold(body), onRelease: () => hold(undefined) };
  const centre = place([centreRight, centreForward]);
  return (
    <g>
      <polyline className="edit-guide" points={pointsOf(projection, [[body.x, body.z], centre])} />
      {slots.map((slot, index) => (
        <Handle
          key={index}
          {...holding}
          at={place(slot)}
          label={`Slot ${index + 1}`}
          className="slot"
          radius={Math.max(0.7 * projection.scale, 9)}
          onDrag={(to) => moveSlot(slot, index, to)}
        />
      ))}
      <Handle
        {...holding}
        at={centre}
        label="Formation's offset"
        radius={4.5}
        onDrag={(to) => formation.get('offset').set(offsetOf(to).map((metres) => snap(metres, 0.1)))}
      />
    </g>
  );
}

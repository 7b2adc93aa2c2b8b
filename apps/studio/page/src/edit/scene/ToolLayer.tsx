// While a tool is chosen, this lies over the map and takes its clicks.
import { type PointerEvent as Press, useEffect, useRef, useState } from 'react';
import type { Projection } from '../../extension';
import { type Point, pointsOf } from '../Handle';
import { drag, snap } from '../drag';
import { useFocus } from '../focus';
import type { Item, Project } from '../project';
import { beginGesture } from '../session';
import { BRUSHES, levelOf, paintStroke } from './grid';
import { KINDS, type Kind, type Site, addThing } from './things';

export const chooseTool = (tool: string | null) => useFocus.setState({ tool });

export function ToolLayer({ project, projection, tool }: { project: Project; projection: Projection; tool: string }) {
  const [stroke, setStroke] = useState<Point[]>([]);
  const route = useRef<Item>(null);
  const kind = KINDS.find(({ title }) => title === tool);
  const place: Site['place'] = ([x, z], above) => {
    const height = above === undefined ? projection.floor : (projection.floor ?? 0) + above;
    return (height === null ? [x, z] : [x, height, z]).map((metres) => snap(metres, 0.1));
  };

  function put(kind: Kind, from: Point, to?: Point) {
    if (route.current) return route.current.append(place(from));
    const added = addThing(project, kind, { from, to, place });
    if (kind.name === 'route') route.current = added;
    else chooseTool(null);
  }

  function paint(press: Press, brush: string) {
    let last = projection.pointAt(press);
    const paintTo = (event: { clientX: number; clientY: number }) =>
      paintStroke(levelOf(project), last, (last = projection.pointAt(event)), brush);
    drag(press, paintTo);
    beginGesture('drag');
    paintTo(press);
  }

  function onPointerDown(press: Press) {
    if (press.button !== 0) return;
    if (!kind) return paint(press, BRUSHES[tool as keyof typeof BRUSHES]);
    const from = projection.pointAt(press);
    let to: Point | undefined;
    const finish = () => {
      setStroke([]);
      put(kind, from, to);
    };
    drag(press, (event) => setStroke([from, (to = projection.pointAt(event))]), finish);
  }

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key === 'Escape') chooseTool(null);
      else if (event.key === 'Enter' && kind && !(event.target instanceof HTMLInputElement))
        put(kind, projection.centre);
      else return;
      event.preventDefault();
    }
    addEventListener('keydown', onKeyDown, true);
    return () => removeEventListener('keydown', onKeyDown, true);
  });

  return (
    <>
      <polyline className="edit-outline" points={pointsOf(projection, stroke)} />
      <rect className="scene-tool-layer" width="100%" height="100%" onPointerDown={onPointerDown} />
    </>
  );
}

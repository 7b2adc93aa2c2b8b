// A state machine's states in a ring, with its transitions as arrows. Dragging from one state to another adds one.
import { type PointerEvent as Press, useRef, useState } from 'react';
import type { Point } from '../Handle';
import { drag } from '../drag';
import type { Item } from '../project';
import { addTransition, transitionsOf } from './changes';
import { chooseRow } from './commands';

const [WIDTH, HEIGHT] = [300, 210];
const BOX = { width: 76, height: 22 };
const BEND = 16;
/** With more transitions than this, only those of one state are labelled, and the rest are faint. */
const MOST_LABELLED = 8;

const shortened = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const causeOf = (transition: Item) =>
  [transition.get('on').text, transition.get('when').text].filter(Boolean).join(', ');

/** Where the line from a box's middle towards a point leaves the box. */
function edgeOf([x, y]: Point, [toX, toY]: Point): Point {
  const share = 1 / Math.max(Math.abs(toX - x) / (BOX.width / 2 + 2), Math.abs(toY - y) / (BOX.height / 2 + 2));
  return [x + (toX - x) * share, y + (toY - y) * share];
}

/** It bends to its own left, so that the arrow back does not cover it. */
function Arrow({ from, to, causes, isFaint }: { from: Point; to: Point; causes: string; isFaint: boolean }) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const bend: Point = length
    ? [
        (from[0] + to[0]) / 2 + ((to[1] - from[1]) * 2 * BEND) / length,
        (from[1] + to[1]) / 2 - ((to[0] - from[0]) * 2 * BEND) / length,
      ]
    : [from[0], from[1] - 40];
  const [start, end] = length
    ? [edgeOf(from, bend), edgeOf(to, bend)]
    : [-14, 14].map((aside): Point => [from[0] + aside, from[1] - 13]);
  const middle = (axis: 0 | 1) => ((start?.[axis] ?? 0) + 2 * bend[axis] + (end?.[axis] ?? 0)) / 4;
  return (
    <g className={isFaint ? 'state-arrow faint' : 'state-arrow'}>
      <title>{causes}</title>
      <path d={`M${start}Q${bend} ${end}`} markerEnd="url(#state-arrowhead)" />
      <text x={middle(0)} y={middle(1) + 3}>
        {shortened(causes, 16)}
      </text>
    </g>
  );
}

export function StateDiagram({ machine, chosen, running }: { machine: Item; chosen?: string; running?: string }) {
  const svg = useRef<SVGSVGElement>(null);
  const [line, setLine] = useState<Point[]>([]);
  const states = machine.get('states').entries();
  const start = machine.get('start').text || states[0]?.key;
  // The machine's own transitions lead out of any state.
  const owners = machine.get('transitions').items().length ? [...states, machine] : states;
  const places = owners.map((_, index): Point => {
    const angle = (2 * Math.PI * index) / owners.length;
    return [WIDTH / 2 - Math.cos(angle) * (WIDTH / 2 - 42), HEIGHT / 2 + 8 - Math.sin(angle) * (HEIGHT / 2 - 28)];
  });

  function connect(press: Press, owner: Item, from: Point) {
    let end: Point | undefined;
    const follow = ({ clientX, clientY }: PointerEvent) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.current?.getScreenCTM()?.inverse());
      setLine([from, (end = [x, y])]);
    };
    const isUnder = ([x, y]: Point) => end && Math.abs(end[0] - x) < BOX.width / 2 && Math.abs(end[1] - y) < BOX.height;
    drag(press, follow, () => {
      const target = states[places.findIndex(isUnder)];
      setLine([]);
      if (target && target !== owner) addTransition(owner, target.key);
      chooseRow(owner.path);
    });
  }

  const isCrowded = transitionsOf(machine).length > MOST_LABELLED;
  const arrows = owners.flatMap((owner, index) =>
    states.map(({ key }, target) => {
      const causes = owner
        .get('transitions')
        .items()
        .filter((transition) => transition.get('to').text === key)
        .map(causeOf);
      const [from, to] = [places[index], places[target]];
      return (
        causes.length > 0 &&
        from &&
        to && (
          <Arrow
            key={`${index} ${target}`}
            {...{ from, to }}
            isFaint={isCrowded && owner.key !== (chosen ?? running ?? start)}
            causes={causes.join('; ')}
          />
        )
      );
    }),
  );
  return (
    <svg ref={svg} className="state-diagram" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-label="States and transitions">
      <marker id="state-arrowhead" viewBox="0 0 6 6" refX={5} refY={3} markerWidth={6} markerHeight={6} orient="auto">
        <path d="M0 0l6 3-6 3z" />
      </marker>
      {arrows}
      {owners.map((owner, index) => {
        const [x, y] = places[index] ?? [0, 0];
        const name = owner === machine ? null : owner.key;
        return (
          <g
            key={owner.id}
            className={`state-box${name === running ? ' running' : ''}${name === chosen ? ' chosen' : ''}${name ? '' : ' any'}`}
            aria-label={name ? `State ${name}` : 'Any state'}
            onPointerDown={(press) => connect(press, owner, [x, y])}
          >
            <title>Drag to another state to add a transition</title>
            <rect x={x - BOX.width / 2} y={y - BOX.height / 2} {...BOX} rx={11} />
            <text x={x} y={y + 3.5}>
              {name === start && '▸ '}
              {shortened(name ?? 'any state', 12)}
            </text>
          </g>
        );
      })}
      <polyline className="edit-guide" points={line.join(' ')} />
    </svg>
  );
}

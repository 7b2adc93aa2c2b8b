// The 3D view. It and three.js are loaded only when it is opened.
import { type PointerEvent, useEffect, useMemo, useRef, useState } from 'react';
import { Group } from 'three';
import type { Body, Figure, Frame, Level } from '../api';
import { prepareCanvas, useAnswer, useSize } from '../hooks';
import type { Absence, Details } from '../inspector/answers';
import { AGENTS, CONES, LINKS, WALLS } from '../layers';
import type { Band, Box } from '../map/camera';
import { labelColor, paintText } from '../map/paint';
import { pick, useStudio } from '../store';
import { awarenessColor, badColor, goodColor, teamPalette } from '../theme';
import { type Point, type Ray, buildFigures, buildShapes, buildWalls, raised } from './geometry';
import { Stage, eyeOf } from './stage';

const MOST_NAMES = 30;
const CLICK_PIXELS = 4;
const CHEST_HEIGHT = 1.2;

/** The selected agent's line of sight to the one that "Why not?" is about: green if it sees, else red up to the obstacle. */
function useSightRays(bodies: Body[]): Ray[] {
  const { selected: agent, about, roster, frame } = useStudio();
  const query = agent === null || !frame ? null : { agent, t: frame.time, ...(about !== null && { about }) };
  const answer = useAnswer<Details | Absence>('agent', query);
  const why = answer?.agent === agent && 'why' in answer ? answer.why : undefined;
  return useMemo(() => {
    const watcher = bodies.find((body) => body.agent === agent);
    const target = bodies.find((body) => roster[body.agent]?.name === why?.about);
    if (!why || !watcher || !target) return [];
    const chest = raised([target.x, target.y, target.z], CHEST_HEIGHT);
    return why.sensing
      .filter(({ sense, sensed, reason }) => sense === 'vision' && (sensed || reason === 'blocked'))
      .map(({ sensed, point }) => ({
        from: eyeOf(watcher),
        to: (!sensed && point) || chest,
        color: sensed ? goodColor : badColor,
      }));
  }, [why, bodies, agent, roster]);
}

function Picture({ stage, band, box }: { stage: Stage; band: Band; box: Box }) {
  const { roster, selected, layers, follow, throughEyes, frame: flat } = useStudio();
  const names = useRef<HTMLCanvasElement>(null);
  const size = useSize(names);
  const level = useAnswer<Level>('level', { t: 0, solid: 1 });
  const query = flat && {
    t: flat.time,
    layers,
    tolerance: 0.03,
    solid: 1,
    ...(selected !== null && { agent: selected }),
  };
  const frame = useAnswer<Frame>('frame', query, JSON.stringify([query, flat?.next]));
  const bodies = useMemo(() => frame?.bodies.filter((body) => !body.virtual) ?? [], [frame]);
  const rays = useSightRays(bodies);
  const chosen = bodies.find(({ agent }) => agent === selected);
  const watcher = throughEyes ? chosen : undefined;
  const ceiling = watcher ? Infinity : band[1];
  const shown = useMemo(
    () => (layers & AGENTS ? bodies.filter((body) => body !== watcher && body.y < ceiling) : []),
    [layers, bodies, watcher, ceiling],
  );
  const [low, high] = [Math.min(...(level?.floors ?? [0])), Math.max(...(level?.floors ?? [0]))];
  const hasSize = size.width > 0;

  useEffect(() => void (size.width && stage.resize(size)), [stage, size]);
  useEffect(() => void (hasSize && stage.fit(box, [low, high])), [stage, box, low, high, hasSize]);
  useEffect(() => stage.cutAbove(ceiling), [stage, ceiling]);
  useEffect(() => stage.show('shapes', frame ? buildShapes(frame) : new Group()), [stage, frame]);
  useEffect(() => stage.lookThrough(watcher), [stage, watcher]);
  useEffect(() => void (follow && chosen && stage.centreOn([chosen.x, chosen.y, chosen.z])), [stage, follow, chosen]);
  useEffect(() => {
    stage.show('walls', level && layers & WALLS ? buildWalls(level) : new Group());
    stage.show('ground', buildFigures(level?.figures ?? [], { layers, selected: null }));
  }, [stage, level, layers]);
  useEffect(() => {
    const teamColor = teamPalette(roster);
    stage.showBodies(
      shown,
      ({ team }) => teamColor(team),
      ({ awareness }) => (awareness ? awarenessColor(awareness) : '#dbe1ea'),
    );
  }, [stage, shown, roster]);
  useEffect(() => {
    const eyes = new Map(bodies.filter((body) => body !== watcher).map((body) => [body.agent, eyeOf(body)]));
    // A cone slopes down from the eye, and so does the line to a belief. The diamond at its end has more points.
    const originOf = (figure: Figure) =>
      (figure[0] === CONES && figure[1]) || (figure[0] === LINKS && figure.length === 13)
        ? eyes.get(figure[4])
        : undefined;
    stage.show(
      'figures',
      buildFigures(frame?.figures ?? [], { layers, selected, originOf }, layers & LINKS ? rays : []),
    );
  }, [stage, frame, bodies, watcher, layers, selected, rays]);
  useEffect(() => {
    stage.onDraw = () => {
      const context = prepareCanvas(names.current, size);
      const write = (text: string, at: Point, color: string) => {
        const place = stage.toScreen(at);
        if (context && place) paintText(context, text, place, color);
      };
      for (const body of shown.length > MOST_NAMES ? shown.filter((other) => other === chosen) : shown)
        write(roster[body.agent]?.name ?? '', raised(eyeOf(body), 0.55), body === chosen ? '#ffffff' : '#b8c2d2');
      for (const { text, at, rgba, agent } of frame?.labels ?? [])
        if (agent === selected && !watcher && at[1] < ceiling) write(text, at, labelColor(rgba));
    };
    stage.redraw();
  });
  return <canvas ref={names} className="solid-names" />;
}

export default function SolidView({ band, box }: { band: Band; box: Box }) {
  const holder = useRef<HTMLDivElement>(null);
  const pressed = useRef<[number, number]>([0, 0]);
  const [stage, setStage] = useState<Stage | 'no WebGL'>();
  useEffect(() => {
    const canvas = document.createElement('canvas');
    try {
      const created = new Stage(canvas);
      holder.current?.prepend(canvas);
      setStage(created);
      return () => {
        created.dispose();
        canvas.remove();
      };
    } catch {
      setStage('no WebGL');
    }
  }, []);
  function onPointerUp({ nativeEvent: { offsetX, offsetY }, clientX, clientY, shiftKey }: PointerEvent) {
    const isClick = Math.hypot(clientX - pressed.current[0], clientY - pressed.current[1]) < CLICK_PIXELS;
    const body = isClick && stage instanceof Stage && stage.bodyAt(offsetX, offsetY);
    if (body) pick(body.agent, shiftKey);
  }
  return (
    <div
      ref={holder}
      className="map solid"
      role="group"
      aria-label="3D view"
      onPointerDown={({ clientX, clientY }) => (pressed.current = [clientX, clientY])}
      onPointerUp={onPointerUp}
    >
      {stage instanceof Stage && <Picture {...{ stage, band, box }} />}
      {stage === 'no WebGL' && (
        <p className="notice" role="alert">
          The 3D view needs WebGL, which this browser lacks or has switched off.
        </p>
      )}
    </div>
  );
}

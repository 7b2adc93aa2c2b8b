import { type PointerEvent, Suspense, lazy, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Body } from '../api';
import { editMode } from '../edit';
import type { Projection } from '../extension';
import { brief, clamp } from '../format';
import { prepareCanvas, useSize, useWheel } from '../hooks';
import { AGENTS, layers as allLayers } from '../layers';
import { pick, setState, toggleLayer, useStudio } from '../store';
import { teamPalette } from '../theme';
import { type Box, bandOf, boxOf, fit, fitMap, floorAt, limitScale } from './camera';
import { type View, batch, gridStep, paintBatches, paintCrowd, paintGrid, radiusOf, toScreen, toWorld } from './paint';

const DRAG_PIXELS = 4;

const SolidView = lazy(() => import('../solid/SolidView'));

function LayerBar() {
  const shown = useStudio((state) => state.layers);
  return (
    <div className="layer-bar" role="group" aria-label="Layers">
      {allLayers.map(({ name, bits, color, hint }, index) => (
        <button
          key={name}
          aria-pressed={(shown & bits) !== 0}
          title={`${hint} (${(index + 1) % 10})`}
          onClick={() => toggleLayer(bits)}
        >
          <i className="swatch" style={{ color }} />
          {name}
        </button>
      ))}
    </div>
  );
}

/** Round the level. It is kept until the user asks for a fit, so that the map holds still through steps and edits. */
function useFittedBox(): Box | null {
  const level = useStudio((state) => state.level);
  const frame = useStudio((state) => state.frame);
  const fits = useStudio((state) => state.fits);
  const [kept, keep] = useState<{ box: Box; key: string } | null>(null);
  const key = `${fits} ${level?.figures.length}`;
  if (level && frame && kept?.key !== key) keep({ box: boxOf(level, frame), key });
  return kept?.box ?? null;
}

function bodyAt(view: View, bodies: Body[], left: number, top: number): Body | undefined {
  const gapTo = (body: Body) => {
    const [x, y] = toScreen(view, body.x, body.z);
    return Math.hypot(x - left, y - top) - radiusOf(body, view.camera);
  };
  return bodies.filter((body) => gapTo(body) < 8).sort((a, b) => gapTo(a) - gapTo(b))[0];
}

export function MapView() {
  const state = useStudio();
  const { level, frame, roster, selected, about, layers, follow, solid, throughEyes } = state;
  const area = useRef<HTMLDivElement>(null);
  const ground = useRef<HTMLCanvasElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ left: number; top: number; x: number; z: number; moved: boolean } | null>(null);
  const coordinates = useRef<HTMLElement>(null);
  const size = useSize(area);
  const box = useFittedBox();

  const floors = useMemo(() => level?.floors ?? [], [level]);
  const followed = follow ? frame?.bodies.find((body) => body.agent === selected) : undefined;
  const floor = followed && state.floor !== null ? floorAt(floors, followed.y) : state.floor;
  const own = state.camera ?? (box ? fit(box, size) : { x: 0, z: 0, scale: 20 });
  const { x, z } = followed ?? own;
  const { scale } = own;
  const view = useMemo(() => ({ ...size, camera: { x, z, scale } }), [size, x, z, scale]);
  const band = useMemo(() => bandOf(floors, floor), [floors, floor]);
  const fixed = useMemo(() => batch(level?.figures ?? [], band, null), [level, band]);
  const bodies = useMemo(() => frame?.bodies.filter(({ y }) => y >= band[0] && y < band[1]) ?? [], [frame, band]);
  const teamColor = useMemo(() => teamPalette(roster), [roster]);

  // So that the map stays put when following ends, or the agent dies.
  const isFollowing = followed !== undefined;
  useEffect(() => {
    if (isFollowing) setState({ camera: view.camera });
  }, [isFollowing, view]);

  // In steps, so that most zooming needs no new frame.
  useEffect(() => setState({ tolerance: clamp(2 ** Math.floor(Math.log2(0.8 / scale)), 1 / 128, 1) }), [scale]);

  useLayoutEffect(() => {
    const context = prepareCanvas(ground.current, view);
    if (!context) return;
    paintGrid(context, view);
    paintBatches(context, view, fixed, layers);
  }, [view, fixed, layers]);

  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, view);
    if (!context || !frame) return;
    paintBatches(context, view, batch(frame.figures, band, selected), layers);
    const deaths = frame.gone.flatMap(({ diedAt: at }) => (at && at[1] >= band[0] && at[1] < band[1] ? [at] : []));
    const labels = frame.labels.filter(({ at }) => at[1] >= band[0] && at[1] < band[1]);
    if (layers & AGENTS) paintCrowd(context, view, { bodies, deaths, labels, roster, selected, about, teamColor });
  }, [view, frame, band, bodies, roster, selected, about, layers, teamColor]);

  function offsetOf(event: { clientX: number; clientY: number }): [number, number] {
    const corner = area.current?.getBoundingClientRect();
    return [event.clientX - (corner?.left ?? 0), event.clientY - (corner?.top ?? 0)];
  }

  /** Keeps the point under the pixel where it is. */
  function zoom(factor: number, left = size.width / 2, top = size.height / 2) {
    const [atX, atZ] = toWorld(view, left, top);
    const next = limitScale(scale * factor);
    setState({ camera: { x: atX + ((x - atX) * scale) / next, z: atZ + ((z - atZ) * scale) / next, scale: next } });
  }

  useWheel(area, (event) => {
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 500), ...offsetOf(event));
  });

  function onPointerDown(event: PointerEvent) {
    const [left, top] = offsetOf(event);
    if (event.button > 1) return;
    drag.current = { left, top, x, z, moved: false };
    event.currentTarget.setPointerCapture(event.pointerId);
  }

  function onPointerMove(event: PointerEvent) {
    const start = drag.current;
    const [left, top] = offsetOf(event);
    // Written directly, since a render for each move of the mouse would redraw every handle.
    const under = toWorld(view, left, top).map((metres) => (Math.round(metres * 10) / 10 + 0).toFixed(1));
    if (coordinates.current) coordinates.current.textContent = `[${under.join(', ')}]`;
    if (!start) return;
    start.moved ||= Math.hypot(left - start.left, top - start.top) > DRAG_PIXELS;
    const camera = { x: start.x - (left - start.left) / scale, z: start.z - (top - start.top) / scale, scale };
    if (start.moved) setState({ camera, follow: false, floor });
  }

  function onPointerUp(event: PointerEvent) {
    const body = drag.current?.moved === false && bodyAt(view, bodies, ...offsetOf(event));
    if (body) pick(body.agent, event.shiftKey);
  }

  const projection: Projection = {
    scale,
    centre: [x, z],
    band,
    floor: floor ? (floors[floor] ?? null) : null,
    toScreen: (atX, atZ) => toScreen(view, atX, atZ),
    toWorld: (left, top) => toWorld(view, left, top),
    pointAt: (event) => toWorld(view, ...offsetOf(event)),
  };

  return (
    <>
      <LayerBar />
      <div className="map-frame">
        <div
          ref={area}
          className="map"
          role="img"
          aria-label="Map"
          style={{ visibility: solid ? 'hidden' : undefined }}
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onPointerUp={onPointerUp}
          onPointerLeave={() => coordinates.current?.replaceChildren()}
          onLostPointerCapture={() => (drag.current = null)}
        >
          <canvas ref={ground} />
          <canvas ref={canvas} />
          {state.mode === 'edit' && editMode && (
            <svg className="overlay">
              <editMode.Overlay projection={projection} />
            </svg>
          )}
        </div>
        {solid && box && (
          <Suspense fallback={<p className="notice">Loading the 3D view…</p>}>
            <SolidView band={band} box={box} />
          </Suspense>
        )}
        {!frame && !state.lost && !state.status?.problems.length && <p className="notice">Opening…</p>}
        <div className="map-scale" hidden={solid} style={{ width: gridStep(scale) * scale }}>
          {brief(gridStep(scale))} m
        </div>
        <div className="map-tools row">
          <code ref={coordinates} className="map-coordinates" />
          {floors.length > 1 && (
            <select
              aria-label="Floor"
              value={floor ?? ''}
              onChange={({ target }) => setState({ floor: target.value ? Number(target.value) : null, follow: false })}
            >
              <option value="">All floors</option>
              {floors.map((height, index) => (
                <option key={index} value={index}>
                  Floor {index + 1}, at {Math.round(height * 2) / 2 + 0} m
                </option>
              ))}
            </select>
          )}
          <button
            aria-pressed={solid}
            title="Switch between the map and the 3D view (V)"
            onClick={() => setState({ solid: !solid })}
          >
            3D
          </button>
          {solid && (
            <button
              aria-pressed={throughEyes}
              disabled={selected === null}
              title="Look through the selected agent's eyes (Shift+V)"
              onClick={() => setState({ throughEyes: !throughEyes })}
            >
              Eyes
            </button>
          )}
          <button
            aria-pressed={follow}
            disabled={selected === null}
            title="Keep the selected agent in the centre (F)"
            onClick={() => setState({ follow: !follow })}
          >
            Follow
          </button>
          <span className="joined">
            <button aria-label="Zoom out" title="Zoom out" disabled={solid} onClick={() => zoom(1 / 1.5)}>
              −
            </button>
            <button title="Fit the whole level (Z)" onClick={fitMap}>
              Fit
            </button>
            <button aria-label="Zoom in" title="Zoom in" disabled={solid} onClick={() => zoom(1.5)}>
              +
            </button>
          </span>
        </div>
      </div>
    </>
  );
}

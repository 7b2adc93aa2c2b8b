import { type PointerEvent, useRef } from 'react';
import { brief, clamp, ticks } from '../format';
import { useAnswer, useSettled, useSize } from '../hooks';
import { useStudio } from '../store';
import { seriesColor } from '../theme';
import { jumpTo } from '../transport';
import { Sentence } from '../widgets';
import type { Consideration, Curve, Details, ScoreSample, TreeNode } from './answers';

const WINDOW_SECONDS = 60;
const CHART = { left: 28, right: 10, top: 6, bottom: 17, height: 104 };

interface Action {
  node: number;
  name: string;
  color: string;
}

function ScoreChart({ actions, details: { agent, tree, revision, why } }: { actions: Action[]; details: Details }) {
  const { start = 0, duration: end = 0, agents = 0, state } = useStudio((state) => state.status?.run) ?? {};
  const holder = useRef<HTMLDivElement>(null);
  const { width } = useSize(holder);
  // Each sample costs the server a frame, so the window moves in halves, and only once the playhead has come to rest.
  const half = WINDOW_SECONDS / 2;
  const wanted = clamp(Math.round(why.t / half - 1) * half, start, Math.max(Math.ceil(end / half - 2) * half, start));
  const from = useSettled(wanted, 200);
  const to = Math.max(Math.min(from + WINDOW_SECONDS, end), from + 0.1);
  const query = {
    agent,
    from,
    to,
    samples: Math.round(clamp(12000 / agents, 20, 400)),
  };
  // A growing recording is sampled again once a second, and a scenario once it has run.
  const answer = useAnswer<ScoreSample[]>('scores', query, [agent, from, Math.floor(to), state].join());
  const samples =
    answer?.filter((sample) => sample.tree === tree && sample.revision === revision && sample.time <= to) ?? [];
  const highest = samples.reduce((most, { scores }) => Math.max(most, ...Object.values(scores)), 1);
  const plotWidth = width - CHART.left - CHART.right;
  const floor = CHART.height - CHART.bottom;
  const x = (time: number) => CHART.left + (Math.max(time - from, 0) / (to - from)) * plotWidth;
  const y = (score: number) => floor - (score / highest) * (floor - CHART.top);
  const line = (node: number) =>
    samples
      .map(({ time, scores }, index) => `${index ? `H${x(time)}V` : `M${x(time)} `}${y(scores[node] ?? 0)}`)
      .join('');

  function scrub(event: PointerEvent) {
    if (event.type === 'pointerdown') event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const left = event.clientX - event.currentTarget.getBoundingClientRect().left - CHART.left;
    jumpTo(from + clamp(left / plotWidth, 0, 1) * (to - from));
  }

  return (
    <div ref={holder} className="score-chart">
      <div className="chart-key">
        <h3>Scores over time</h3>
        {actions.map(({ node, name, color }) => (
          <span key={node} className="row">
            <i className="swatch" style={{ background: color }} />
            <span className="ellipsis">{name}</span>
          </span>
        ))}
      </div>
      {plotWidth > 0 && (
        <svg
          width={width}
          height={CHART.height}
          role="img"
          aria-label="Scores over time"
          onPointerDown={scrub}
          onPointerMove={scrub}
        >
          {ticks(0, highest, highest / 2.5).map((score) => (
            <g key={score}>
              <path className="grid" d={`M${CHART.left} ${y(score)}h${plotWidth}`} />
              <text x={CHART.left - 5} y={y(score) + 3.5} textAnchor="end">
                {brief(score)}
              </text>
            </g>
          ))}
          {ticks(from, to, ((to - from) / plotWidth) * 50).map((time) => (
            <text key={time} x={x(time)} y={CHART.height - 3} textAnchor={x(time) > width - 20 ? 'end' : 'middle'}>
              {time} s
            </text>
          ))}
          {actions.map(({ node, color }) => (
            <path key={node} className="series" stroke={color} d={line(node)} />
          ))}
          {why.t >= from && why.t <= to && <path className="now" d={`M${x(why.t)} ${CHART.top - 3}V${floor + 3}`} />}
        </svg>
      )}
    </div>
  );
}

/** The axis stretches to take in an input that lies beyond the curve's ends. */
function CurvePlot({
  curve,
  consideration: { name, input, value },
  color,
}: {
  curve: Curve;
  consideration: Consideration;
  color: string;
}) {
  const [low, high] = [Math.min(curve.from, input ?? Infinity), Math.max(curve.to, input ?? -Infinity)];
  const x = (at: number) => 14 + ((at - low) / (high - low)) * 110;
  const y = (score: number) => 46 - score * 40;
  const step = (curve.to - curve.from) / (curve.values.length - 1);
  const points = curve.values.map((each, index) => `L${x(curve.from + index * step).toFixed(1)} ${y(each).toFixed(1)}`);
  return (
    <svg className="curve" viewBox="0 0 130 60" role="img" aria-label={`The curve of ${name}`}>
      <path className="grid" d={`M${x(low)} ${y(1)}H${x(high)}V${y(0)}H${x(low)}z`} />
      <text x={9} y={y(1) + 4} textAnchor="end">
        1
      </text>
      <text x={9} y={y(0) + 2} textAnchor="end">
        0
      </text>
      <text x={x(low)} y={58}>
        {brief(low)}
      </text>
      <text x={x(high)} y={58} textAnchor="end">
        {brief(high)}
      </text>
      <path
        className="series"
        stroke={color}
        d={`M${x(low)} ${y(curve.values[0] ?? 0)}${points.join('')}H${x(high)}`}
      />
      {input !== null && (
        <>
          <path className="drop" d={`M${x(input)} ${y(0)}V${y(value)}H${x(low)}`} />
          <circle cx={x(input)} cy={y(value)} r={3} />
        </>
      )}
    </svg>
  );
}

export function Scores({ nodes, details }: { nodes: TreeNode[]; details: Details }) {
  const actions = nodes
    .flatMap(({ curves, branch }, node) => (curves ? { node, name: branch } : []))
    .map((action, index) => ({ ...action, color: seriesColor(index) }));
  return (
    <div className="scroll">
      <ScoreChart key={details.agent} actions={actions} details={details} />
      {!details.why.scores.length && <p className="dim">It has scored nothing yet.</p>}
      {details.why.scores.map((score, index) => {
        const node = details.scoreNodes[index] ?? -1;
        const color = actions.find((action) => action.node === node)?.color ?? '';
        return (
          <article key={index} className="card" aria-label={`Action ${score.action}`}>
            <div className="row">
              <i className="swatch" style={{ background: color }} />
              <strong className="ellipsis">{score.action}</strong>
              <span className="dim spacer ellipsis">
                {score.target && `for ${score.target}, `}weight {brief(score.weight)}
              </span>
              {score.running && <span className="badge good">running</span>}
              <strong>{score.score.toFixed(2)}</strong>
            </div>
            <p>
              <Sentence text={score.text} />
            </p>
            {score.considerations.map((consideration, at) => {
              const { name, expression, input, value } = consideration;
              const curve = nodes[node]?.curves?.[at];
              return (
                <div key={at} className="consideration row">
                  <div className="spacer">
                    <code title={expression}>{name}</code>
                    <div className="dim">
                      input {input === null ? 'absent' : brief(input)} gives {value.toFixed(2)}
                    </div>
                    {name === score.held_down_by && (
                      <span className="badge">{value ? 'holds it down' : 'vetoes it'}</span>
                    )}
                  </div>
                  {curve && <CurvePlot curve={curve} consideration={consideration} color={color} />}
                </div>
              );
            })}
          </article>
        );
      })}
    </div>
  );
}

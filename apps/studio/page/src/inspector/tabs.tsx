// The tabs that are mostly text.
import { useMemo } from 'react';
import { brief, position } from '../format';
import { setState, useStudio } from '../store';
import { awarenessNames } from '../theme';
import { jumpTo } from '../transport';
import { AwarenessMeter, Sentence } from '../widgets';
import type { Details, Finding, Why } from './answers';

function Sentences({ heading, entries }: { heading: string; entries: { text: string }[] }) {
  if (!entries.length) return null;
  return (
    <>
      <h3>{heading}</h3>
      {entries.map(({ text }, index) => (
        <p key={index}>
          <Sentence text={text} />
        </p>
      ))}
    </>
  );
}

function Tasks({ why }: { why: Why }) {
  return (
    <>
      <Sentences heading="Tokens, spots and barks" entries={why.turns} />
      <Sentences heading="Duties" entries={why.duties} />
      <Sentences heading="Places and searches" entries={why.places} />
    </>
  );
}

export function Links({ why }: { why: Why }) {
  return (
    <div className="scroll">
      <h3>What it believes</h3>
      {!why.beliefs.length && <p className="dim">It is aware of nothing.</p>}
      {why.beliefs.map(({ target, tag, sense, awareness, progress, text }, index) => (
        <article key={index} className="card">
          <div className="row">
            <AwarenessMeter level={awarenessNames.indexOf(awareness)} />
            <strong className="spacer ellipsis">{target ?? (tag || 'something')}</strong>
            {awareness === 'none' && <progress aria-label="Recognition" value={progress} />}
            <span className="badge">{sense}</span>
          </div>
          <p>{text}</p>
        </article>
      ))}
      <Tasks why={why} />
    </div>
  );
}

function show(value: Why['values'][number]['value']): string {
  if (Array.isArray(value)) return position(value);
  if (typeof value === 'number') return String(Number(value.toPrecision(7)));
  return value === null ? 'absent' : value === '' ? 'empty' : String(value);
}

export function Boards({ why: { values } }: { why: Why }) {
  if (!values.length) return <p className="empty">It has no boards and no properties.</p>;
  const boards = [...new Set(values.map(({ board }) => board))].sort((a, b) => Number(!a) - Number(!b));
  return (
    <div className="scroll">
      {boards.map((board) => (
        <section key={board ?? ''} className="board">
          <h3>
            {board ? (
              <>
                Board <code>{board}</code>
              </>
            ) : (
              'Properties'
            )}
          </h3>
          <table>
            <tbody>
              {values
                .filter((entry) => entry.board === board)
                .map(({ key, value }) => (
                  <tr key={key}>
                    <th scope="row">{key}</th>
                    <td className={value === null ? 'dim' : undefined}>{show(value)}</td>
                  </tr>
                ))}
            </tbody>
          </table>
        </section>
      ))}
    </div>
  );
}

const measures = [
  ['distance', ' m'],
  ['bearing', '°'],
  ['exposure', ''],
  ['light', ''],
  ['visibility', ''],
] as const;

function FindingCard({ finding }: { finding: Finding }) {
  const figures = measures.flatMap(([name, unit]) => {
    const value = finding[name];
    return typeof value === 'number' ? `${name} ${brief(value)}${unit}` : [];
  });
  return (
    <article className="card">
      <div className="row">
        <strong className="spacer ellipsis">{finding.sensor ?? 'Senses'}</strong>
        <span className={finding.sensed ? 'badge good' : 'badge'}>{finding.reason.replaceAll('_', ' ')}</span>
      </div>
      <p>
        <Sentence text={finding.text} />
      </p>
      {figures.length > 0 && <p className="dim small">{figures.join(' · ')}</p>}
    </article>
  );
}

export function WhyNot({ details: { agent, why, aboutIsAbsent } }: { details: Details }) {
  const roster = useStudio((state) => state.roster);
  const about = useStudio((state) => state.about);
  const others = useMemo(
    () =>
      roster.map(
        ({ name }, index) =>
          index !== agent && (
            <option key={index} value={index}>
              {name}
            </option>
          ),
      ),
    [roster, agent],
  );
  return (
    <div className="scroll">
      <label className="row question">
        About
        <select
          className="spacer"
          aria-label="About which other agent"
          value={about ?? ''}
          onChange={({ target }) => setState({ about: target.value ? Number(target.value) : null })}
        >
          <option value="">the nearest hostile{about === null && why.about ? ` (${why.about})` : ''}</option>
          {others}
        </select>
      </label>
      {aboutIsAbsent && <p className="dim">That agent is not there at this moment.</p>}
      {!aboutIsAbsent && !why.sensing.length && <p className="dim">Nobody is hostile to it. Choose another agent.</p>}
      {!aboutIsAbsent && why.sensing.map((finding, index) => <FindingCard key={index} finding={finding} />)}
      {Math.abs(why.state_t - why.t) > 0.05 && (
        <p className="dim small">Beliefs and choices are those recorded at {why.state_t.toFixed(2)} s.</p>
      )}
      <Sentences heading="What it does" entries={why.brain} />
      <Tasks why={why} />
      {why.history.length > 0 && <h3>Leading up to it</h3>}
      {why.history.map(({ t, text }, index) => (
        <p key={index}>
          <button className="link" title="Go to that moment" onClick={() => jumpTo(t)}>
            {text}
          </button>
        </p>
      ))}
    </div>
  );
}

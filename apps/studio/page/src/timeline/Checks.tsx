// Whether a finished run went well: its expectations' verdicts, and the audit's findings.
import { useState } from 'react';
import { useAnswer, useSettled } from '../hooks';
import { select, useStudio } from '../store';
import { jumpTo } from '../transport';

/** A verdict or a finding. */
export interface Check {
  time: number;
  /** Whose row it is shown in; -1 for the world's. */
  agent: number;
  sign: '✓' | '✗' | '!';
  text: string;
}

export interface Checks {
  all: Check[];
  /** Set while the run is too large to be audited unasked. */
  audit?: () => void;
}

type Verdict = { time: number; met: boolean; claim: string; outcome: string };
type Finding = { time: number; agent: number; kind: string; name: string; reason: string };

/** Agents times seconds. The audit holds up the server, so a larger run waits to be asked for. */
const MOST_UNASKED = 3000;
/** So that the audit never gets in the way of a drag. */
const QUIET_MS = 600;

export function useChecks(): Checks {
  const run = useStudio((state) => state.status?.run);
  const [asked, ask] = useState<number>();
  const isOver = run !== null && run !== undefined && run.state !== 'running';
  const stamp = isOver ? `${run.number} ${run.end}` : '';
  const isQuiet = useSettled(stamp, QUIET_MS) === stamp && isOver;
  const isWanted = isOver && (asked === run.number || run.agents * (run.end - run.start) <= MOST_UNASKED);
  const verdicts = useAnswer<Verdict[]>('verdicts', isOver ? {} : null) ?? [];
  const findings = useAnswer<Finding[]>('audit', isQuiet && isWanted ? {} : null, stamp) ?? [];
  const all = [
    ...verdicts.map(({ time, met, claim, outcome }): Check => ({
      time,
      agent: -1,
      sign: met ? '✓' : '✗',
      text: met ? claim : `${claim}\n${outcome}`,
    })),
    ...(isWanted ? findings : []).map(({ time, agent, kind, name, reason }): Check => ({
      time,
      agent,
      sign: '!',
      text: `${name} ${reason} (${kind})`,
    })),
  ];
  return { all, audit: isOver && !isWanted ? () => ask(run.number) : undefined };
}

const LOOKS = { '✓': 'met', '✗': 'unmet', '!': 'finding' };
const MOST_LISTED = 300;

export function CheckList({ checks: { all, audit } }: { checks: Checks }) {
  const [isOpen, setOpen] = useState(false);
  const signs = (['✗', '✓', '!'] as const).map((sign) => ({
    sign,
    checks: all.filter((check) => check.sign === sign),
  }));
  const show = ({ time, agent }: Check) => {
    jumpTo(time);
    if (agent >= 0) select(agent);
  };
  if (!all.length && !audit) return null;
  return (
    <div className="checks">
      <button
        aria-expanded={isOpen}
        aria-label="Checks"
        title="Expectations, and the audit's findings"
        onClick={() => setOpen(!isOpen)}
      >
        Checks
        {signs.map(
          ({ sign, checks }) =>
            checks.length > 0 && <b key={sign} className={LOOKS[sign]}>{` ${sign}${checks.length}`}</b>,
        )}
      </button>
      {isOpen && (
        <div className="check-list" role="group" aria-label="Verdicts and findings">
          {signs
            .flatMap(({ checks }) => checks.slice(0, MOST_LISTED))
            .map((check, index) => (
              <button key={index} className="link" onClick={() => show(check)}>
                <b className={LOOKS[check.sign]}>{check.sign}</b> <span className="dim">{check.time.toFixed(2)} s</span>{' '}
                {check.text}
              </button>
            ))}
          {audit && <button onClick={audit}>Audit this run</button>}
        </div>
      )}
    </div>
  );
}

import { type KeyboardEvent, useMemo } from 'react';
import { Rows } from '../Rows';
import { pick, select, setState, useStudio } from '../store';
import { awarenessNames, teamPalette } from '../theme';
import { AwarenessMeter } from '../widgets';
import { type Member, bodiesByAgent, listing } from './listing';

const ROW_HEIGHT = 24;

type Line = Member & { kind: 'team' | 'squad' | 'agent' };

function withHeadings(members: Member[]): Line[] {
  return members.flatMap((member, index) => {
    const before = members[index - 1];
    const newTeam = member.team !== before?.team;
    const newSquad = member.squad !== '' && (newTeam || member.squad !== before?.squad);
    const kinds = [newTeam && ('team' as const), newSquad && ('squad' as const), 'agent' as const];
    return kinds.filter((kind) => kind !== false).map((kind) => ({ ...member, kind }));
  });
}

export function AgentList() {
  const members = useStudio(listing);
  const roster = useStudio((state) => state.roster);
  const frame = useStudio((state) => state.frame);
  const search = useStudio((state) => state.search);
  const selected = useStudio((state) => state.selected);
  const lines = useMemo(() => withHeadings(members), [members]);
  const teamColor = useMemo(() => teamPalette(roster), [roster]);
  const bodies = bodiesByAgent(frame?.bodies);
  const dead = new Set(frame?.gone.filter(({ diedAt }) => diedAt).map(({ agent }) => agent));

  function onSearchKey({ key, currentTarget }: KeyboardEvent<HTMLInputElement>) {
    if (key === 'Enter' && members[0]) select(members[0].agent);
    if (key === 'Escape') setState({ search: '' });
    if (key === 'Enter' || key === 'Escape') currentTarget.blur();
  }

  function drawLine({ kind, agent, team, squad }: Line) {
    const key = `${kind} ${agent}`;
    if (kind === 'team')
      return (
        <div key={key} className="team row">
          <i className="swatch" style={{ background: teamColor(team) }} />
          <span className="ellipsis">{team ? `Team ${team}` : 'No team'}</span>
        </div>
      );
    if (kind === 'squad')
      return (
        <div key={key} className="squad row">
          <span className="ellipsis">Squad {squad}</span>
        </div>
      );
    const body = bodies.get(agent);
    const name = roster[agent]?.name;
    const absence =
      (roster[agent]?.from ?? 0) > (frame?.time ?? 0) ? 'not here yet' : dead.has(agent) ? 'dead' : 'gone';
    const action = body ? body.action || (body.leads ? 'leader' : '') : absence;
    return (
      <button
        key={key}
        className={`agent row${squad && ' in-squad'}${body ? '' : ' absent'}${dead.has(agent) ? ' dead' : ''}`}
        aria-label={name}
        aria-current={agent === selected}
        title={[name, action].filter(Boolean).join(': ')}
        onClick={(event) => pick(agent, event.shiftKey)}
      >
        <AwarenessMeter level={body?.awareness ?? 0} />
        <span className="name ellipsis">{name}</span>
        <span className="action ellipsis">{action}</span>
      </button>
    );
  }

  return (
    <>
      <input
        id="search"
        type="search"
        placeholder="Search agents"
        aria-label="Search agents"
        autoComplete="off"
        value={search}
        onChange={(event) => setState({ search: event.target.value })}
        onKeyDown={onSearchKey}
      />
      {frame && !lines.length && <p className="empty">{search ? 'No agent matches.' : 'There are no agents.'}</p>}
      <Rows
        className="agent-rows"
        count={lines.length}
        rowHeight={ROW_HEIGHT}
        current={lines.findIndex(({ kind, agent }) => kind === 'agent' && agent === selected)}
      >
        {(first, end) => lines.slice(first, end).map(drawLine)}
      </Rows>
      <footer className="legend row" aria-label="Levels of awareness">
        <span>Awareness</span>
        {[1, 2, 3].map((level) => (
          <span key={level} className="row">
            <AwarenessMeter level={level} />
            {awarenessNames[level]}
          </span>
        ))}
      </footer>
    </>
  );
}

import { position } from '../format';
import { useAnswer } from '../hooks';
import { type Tab, setState, useStudio } from '../store';
import { awarenessNames } from '../theme';
import { AwarenessMeter } from '../widgets';
import type { Absence, Details, Tree } from './answers';
import './inspector.css';
import { Scores } from './Scores';
import { Boards, Links, WhyNot } from './tabs';
import { TreeGraph } from './TreeGraph';

const tabs: [Tab, string][] = [
  ['tree', 'Tree'],
  ['scores', 'Scores'],
  ['links', 'Links'],
  ['boards', 'Boards'],
  ['why', 'Why not?'],
];

function Heading({ agent }: { agent: number }) {
  const entry = useStudio((state) => state.roster[agent]);
  const body = useStudio((state) => state.frame?.bodies.find((each) => each.agent === agent));
  const team = body?.team ?? entry?.team;
  const place =
    body &&
    `at ${position(body.y ? [body.x, body.y, body.z] : [body.x, body.z])}, facing ${Math.round(body.facing) % 360}°`;
  const facts = [entry?.type, team && `team ${team}`, place].filter(Boolean).join(' · ');
  return (
    <header className="heading">
      <div className="row">
        <h2 className="spacer ellipsis" title={entry?.name}>
          {entry?.name}
        </h2>
        {body && (
          <>
            <span className="dim">Awareness</span>
            <AwarenessMeter level={body.awareness} />
            {awarenessNames[body.awareness]}
          </>
        )}
      </div>
      <div className="dim ellipsis" title={facts}>
        {facts}
      </div>
    </header>
  );
}

function Content({ details, tab }: { details: Details; tab: Tab }) {
  const { tree, revision, why } = details;
  const answer = useAnswer<Tree>('tree', tree < 0 ? null : { tree, t: why.state_t }, `${tree} ${revision}`);
  const nodes = answer?.tree === tree && answer.revision === revision ? answer.nodes : null;
  switch (tab) {
    case 'tree':
      if (tree < 0) return <p className="empty">It has no brain: the game or the timeline moves it.</p>;
      return nodes && <TreeGraph key={`${tree} ${revision}`} nodes={nodes} details={details} />;
    case 'scores':
      if (tree < 0 || nodes?.every((node) => !node.curves))
        return <p className="empty">Its brain has no utility set, so it scores nothing.</p>;
      return nodes && <Scores nodes={nodes} details={details} />;
    case 'links':
      return <Links why={why} />;
    case 'boards':
      return <Boards why={why} />;
    case 'why':
      return <WhyNot details={details} />;
  }
}

export function Inspector() {
  const agent = useStudio((state) => state.selected);
  const about = useStudio((state) => state.about);
  const tab = useStudio((state) => state.tab);
  const t = useStudio((state) => state.frame?.time ?? 0);
  const next = useStudio((state) => state.frame?.next);
  const query = agent === null ? null : { agent, t, ...(about !== null && { about }) };
  const answer = useAnswer<Details | Absence>('agent', query, JSON.stringify([query, next]));
  if (agent === null)
    return <p className="empty">Select an agent, in the list or on the map, to see what it knows and why it acts.</p>;
  return (
    <>
      <Heading agent={agent} />
      <div className="tabs" role="tablist">
        {tabs.map(([name, label]) => (
          <button
            key={name}
            role="tab"
            aria-selected={name === tab}
            title={`${label} (${label[0]})`}
            onClick={() => setState({ tab: name })}
          >
            {label}
          </button>
        ))}
      </div>
      <div className="tab-panel" role="tabpanel">
        {answer?.agent === agent &&
          ('absent' in answer ? <p className="empty">{answer.absent}.</p> : <Content details={answer} tab={tab} />)}
      </div>
    </>
  );
}

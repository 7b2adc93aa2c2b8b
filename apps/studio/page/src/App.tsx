import { useEffect, useRef, useState } from 'react';
import { AgentList } from './agents/AgentList';
import type { Problem, Status } from './api';
import { editMode } from './edit';
import { baseName } from './format';
import { Inspector } from './inspector/Inspector';
import { MapView } from './map/MapView';
import { canEdit, shortcuts } from './shortcuts';
import { Splitter } from './Splitter';
import { setState, useStudio } from './store';
import { Timeline } from './timeline/Timeline';
import { Contained } from './widgets';

function summary({ kind, run }: Status): string {
  if (!run) return kind;
  const state = { running: ' · running…', open: ' · still being written, or cut short', complete: '' }[run.state];
  return `${kind} · ${run.agents} agent${run.agents === 1 ? '' : 's'} · ${Number((run.end - run.start).toFixed(1))} s${state}`;
}

function TitleBar() {
  const status = useStudio((state) => state.status);
  const mode = useStudio((state) => state.mode);
  const name = status ? baseName(status.path) : '';
  useEffect(() => {
    document.title = `${name && `${name} – `}Picket Studio`;
  }, [name]);
  return (
    <header className="title-bar row">
      <h1>Picket Studio</h1>
      <span className="ellipsis" title={status?.path}>
        {name}
      </span>
      <span className="dim ellipsis">{status && summary(status)}</span>
      <span className="spacer" />
      {editMode && canEdit() && (
        <>
          <Contained>
            <editMode.Toolbar />
          </Contained>
          <span className="joined" role="group" aria-label="Mode" title="Switch with E">
            <button aria-pressed={mode === 'inspect'} onClick={() => setState({ mode: 'inspect' })}>
              Inspect
            </button>
            <button aria-pressed={mode === 'edit'} onClick={() => setState({ mode: 'edit' })}>
              Edit
            </button>
          </span>
        </>
      )}
      <button onClick={() => setState({ help: true })}>Shortcuts</button>
    </header>
  );
}

function ProblemList({ problems }: { problems: Problem[] }) {
  return problems.map(({ file, line, column, message, text }, index) => (
    <div key={index} title={text}>
      {file && line ? (
        <>
          <code>
            {baseName(file)}:{line}:{column}
          </code>{' '}
          {message}
        </>
      ) : (
        text
      )}
    </div>
  ));
}

/** Once dismissed, they stay away until there is a new one. */
function Warnings() {
  const warnings = useStudio((state) => state.status?.warnings) ?? [];
  const [dismissed, dismiss] = useState<string[]>([]);
  if (warnings.every(({ message }) => dismissed.includes(message))) return null;
  return (
    <div className="banner warning" role="alert">
      <div className="row">
        <strong className="spacer">{warnings.length === 1 ? 'A warning' : `${warnings.length} warnings`}</strong>
        <button onClick={() => dismiss(warnings.map(({ message }) => message))}>Dismiss</button>
      </div>
      <ProblemList problems={warnings} />
    </div>
  );
}

function Messages() {
  const status = useStudio((state) => state.status);
  const trouble = useStudio((state) => state.lost ?? state.failure);
  const problems = status?.problems ?? [];
  if (!trouble && !problems.length) return null;
  const kept = status?.kind === 'recording' ? ' What could be read is shown.' : ' The last good run is shown.';
  return (
    <div className="banner failure" role="alert">
      {trouble && <strong>{trouble}</strong>}
      {status && problems.length > 0 && (
        <>
          <strong>
            {baseName(status.path)} has {problems.length === 1 ? 'a problem' : `${problems.length} problems`}.
            {status.run ? kept : ' It will open once the file is mended.'}
          </strong>
          <ProblemList problems={problems} />
        </>
      )}
    </div>
  );
}

function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="help" aria-label="Shortcuts" onClose={() => setState({ help: false })}>
      <div className="row">
        <h2 className="spacer">Shortcuts</h2>
        <button onClick={() => dialog.current?.close()}>Close</button>
      </div>
      <dl>
        {shortcuts.map(({ shown, help }) => (
          <div key={help}>
            <dt>{shown.map((key) => (key === '…' ? '… ' : <kbd key={key}>{key}</kbd>))}</dt>
            <dd>{help}</dd>
          </div>
        ))}
        <div>
          <dt>Map</dt>
          <dd>Drag to pan, scroll to zoom. Shift-click an agent to ask “why not?”</dd>
        </div>
        <div>
          <dt>Timeline</dt>
          <dd>Drag to scrub. Ctrl-scroll zooms, and Shift-scroll pans.</dd>
        </div>
      </dl>
    </dialog>
  );
}

export function App() {
  const editing = useStudio((state) => state.mode === 'edit');
  const editable = useStudio(({ status }) => status?.kind === 'scenario');
  const help = useStudio((state) => state.help);
  const stalled = useStudio((state) => state.stalled);
  const sizes = Object.entries(useStudio((state) => state.panelSizes));
  return (
    <div className="studio" style={Object.fromEntries(sizes.map(([name, pixels]) => [`--${name}`, `${pixels}px`]))}>
      <TitleBar />
      <nav className="agents" aria-label="Agents">
        <Contained>
          <AgentList />
        </Contained>
        <Splitter name="left" label="Width of the list" edge="right" />
      </nav>
      <main className="centre">
        <Contained>
          <MapView />
        </Contained>
        {/* Over the map, so that nothing moves when a message comes or goes. */}
        <div className="banners">
          {stalled && (
            <p className="banner warning" role="alert">
              <code>picket studio</code> is not answering. It is busy, or suspended: <code>fg</code> in its terminal
              resumes it.
            </p>
          )}
          <Messages />
          <Warnings />
          {editable && <editMode.Banners />}
        </div>
      </main>
      <aside className="side" aria-label={editing ? 'Editor' : 'Selected agent'}>
        <Contained key={String(editing)}>{editing && editMode ? <editMode.Panel /> : <Inspector />}</Contained>
        <Splitter name="right" label="Width of the side panel" edge="left" />
      </aside>
      <section className="timeline" aria-label="Timeline">
        <Contained>
          <Timeline />
        </Contained>
        <Splitter name="bottom" label="Height of the timeline" edge="top" />
      </section>
      {help && <Help />}
    </div>
  );
}

import type { ReactNode } from 'react';
import { setState, useStudio } from '../store';
import { goLive, jumpTo, jumpToEvent, pause, play, speeds, step } from '../transport';

function Control({ label, keys, icon, onClick }: { label: string; keys: string; icon: string; onClick(): void }) {
  return (
    <button className="icon" aria-label={label} title={`${label} (${keys})`} onClick={onClick}>
      <svg viewBox="0 0 12 12">
        <path d={icon} />
      </svg>
    </button>
  );
}

const PAUSE = 'M2 1h3v10H2zM7 1h3v10H7z';

function TimeBox() {
  const time = useStudio((state) => state.frame?.time ?? 0);
  const text = time.toFixed(2);
  // The time is shown to a hundredth, so the step that is meant may start a little after it.
  const go = (typed: string) => typed !== text && typed.trim() && Number.isFinite(+typed) && jumpTo(+typed + 0.005);
  const ref = (input: HTMLInputElement | null) => {
    if (input && document.activeElement !== input) input.value = text;
  };
  return (
    <input
      ref={ref}
      className="time"
      aria-label="Time in seconds"
      inputMode="decimal"
      onFocus={({ target }) => {
        pause();
        target.select();
      }}
      onBlur={({ target }) => {
        go(target.value.replace(',', '.'));
        target.value = text;
      }}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
    />
  );
}

export function Transport({ zoom, children }: { zoom(factor: number): void; children: ReactNode }) {
  const run = useStudio((state) => state.status?.run);
  const playing = useStudio((state) => state.playing);
  const speed = useStudio((state) => state.speed);
  const live = useStudio((state) => state.live);
  const ownEvents = useStudio((state) => state.ownEvents);
  const caption = useStudio(({ caption, time }) => (caption?.time === time ? caption.text : ''));
  return (
    <fieldset className="transport row" disabled={!run}>
      <span className="joined">
        <Control
          label="To the start"
          keys="Home"
          icon="M0 2h1.5v8H0zM6.5 2v8l-5-4zM11.5 2v8l-5-4z"
          onClick={() => jumpTo(0)}
        />
        <Control label="Step back" keys="←" icon="M7 2v8L1.5 6zM8.5 2h2v8h-2z" onClick={() => step(-1)} />
        <Control
          label={playing < 0 ? 'Pause' : 'Play backwards'}
          keys="Shift+Space"
          icon={playing < 0 ? PAUSE : 'M10 1v10L1 6z'}
          onClick={() => play(-1)}
        />
        <Control
          label={playing > 0 ? 'Pause' : 'Play'}
          keys="Space"
          icon={playing > 0 ? PAUSE : 'M2 1v10l9-5z'}
          onClick={() => play(1)}
        />
        <Control label="Step forward" keys="→" icon="M5 2v8l5.5-4zM1.5 2h2v8h-2z" onClick={() => step(1)} />
        <Control label="To the end" keys="End" icon="M10.5 2H12v8h-1.5zM5.5 2v8l5-4zM.5 2v8l5-4z" onClick={goLive} />
      </span>
      <TimeBox />
      <span className="dim">of {(run?.end ?? 0).toFixed(2)} s</span>
      <select
        aria-label="Speed"
        title="Speed ([ and ])"
        value={speed}
        onChange={({ target }) => setState({ speed: Number(target.value) })}
      >
        {speeds.map((each) => (
          <option key={each} value={each}>
            {each}×
          </option>
        ))}
      </select>
      {run?.state === 'open' && (
        <button
          aria-pressed={live}
          title="Keep to the end as the recording grows (End)"
          onClick={live ? pause : goLive}
        >
          Live
        </button>
      )}
      <span className="joined apart">
        <button aria-label="Previous event" title="Previous event (P)" onClick={() => jumpToEvent(-1)}>
          ‹ Event
        </button>
        <button aria-label="Next event" title="Next event (N)" onClick={() => jumpToEvent(1)}>
          Event ›
        </button>
      </span>
      <label className="row dim">
        <input type="checkbox" checked={ownEvents} onChange={({ target }) => setState({ ownEvents: target.checked })} />
        of the selected agent
      </label>
      <output className="spacer ellipsis apart" title={caption}>
        {caption}
      </output>
      {children}
      <span className="joined">
        <button aria-label="Show more time" title="Show more time" onClick={() => zoom(2)}>
          −
        </button>
        <button aria-label="Show less time" title="Show less time" onClick={() => zoom(0.5)}>
          +
        </button>
      </span>
    </fieldset>
  );
}

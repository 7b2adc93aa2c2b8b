// What edit mode has to say about the disk: merges, clashes, and work that an earlier start left unsaved.
import { useEffect, useRef, useState } from 'react';
import { get } from '../api';
import { baseName } from '../format';
import { useStudio } from '../store';
import { useLatest } from './answers';
import { IconButton } from './fields';
import { type Side, clashesOf } from './merge';
import { type EarlierWork, dropEarlierWork, restoreEarlierWork, settleClashes, useSaving } from './saving';
import { enqueue, mergeWithDisk, outdated, useSession } from './session';

const SIDES = [
  ['ours', 'Yours'],
  ['theirs', 'On the disk'],
] as const;

function ClashDialog({ path }: { path: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [sides, setSides] = useState<Side[]>([]);
  const clashes = clashesOf(mergeWithDisk(path));
  useEffect(() => dialog.current?.showModal(), []);
  const cancel = () => useSaving.setState({ asking: 'no' });
  const choose = (index: number, side: Side) => setSides(Object.assign([...sides], { [index]: side }));
  return (
    <dialog ref={dialog} className="edit-dialog" aria-label="Changed on the disk" onClose={cancel}>
      <h2>{baseName(path)} changed on the disk</h2>
      <p>Another program changed the same lines as you. All other changes are kept, whichever you choose.</p>
      {clashes.map((clash, index) => (
        <fieldset key={index} className="edit-clash" aria-label={`Clash ${index + 1}`}>
          {SIDES.map(([side, title]) => (
            <label key={side}>
              {clashes.length > 1 && (
                <input type="radio" name={`clash ${index}`} onChange={() => choose(index, side)} />
              )}
              {title}
              <pre>{clash[side].join('\n') || '(deleted)'}</pre>
            </label>
          ))}
        </fieldset>
      ))}
      <div className="row">
        <button onClick={cancel}>Cancel</button>
        <span className="spacer" />
        {clashes.length > 1 && (
          <button
            disabled={clashes.some((_, index) => !sides[index])}
            onClick={() => settleClashes(path, (index) => sides[index] ?? 'ours')}
          >
            Take the chosen lines
          </button>
        )}
        <button title="Undo brings your lines back" onClick={() => settleClashes(path, () => 'theirs')}>
          Take the disk&apos;s lines
        </button>
        <button onClick={() => settleClashes(path, () => 'ours')}>Keep my lines</button>
      </div>
    </dialog>
  );
}

const askEarlierWork = () => get<EarlierWork | null>('earlier-work');

function Offer({ name }: { name: string }) {
  const work = useLatest(name, askEarlierWork);
  if (!work) return null;
  return (
    <p className="banner row" role="alert">
      <span className="spacer">
        Unsaved changes to {Object.keys(work.files).map(baseName).join(', ')} were left on{' '}
        {new Date(work.time * 1000).toLocaleString()}.
      </span>
      <button onClick={() => enqueue(() => restoreEarlierWork(name))}>Restore</button>
      <button onClick={() => enqueue(() => dropEarlierWork(name))}>Discard</button>
    </p>
  );
}

export function Banners() {
  const session = useSession();
  const asking = useSaving((state) => state.asking);
  const earlierWork = useStudio(({ status }) => status?.earlierWork);
  const copyFailure = useStudio(({ status }) => status?.copyFailure);
  const [clashing] = outdated(session);
  const isSettled = !clashing;
  useEffect(() => {
    if (isSettled) useSaving.setState({ asking: 'no' });
  }, [isSettled]);
  return (
    <>
      {earlierWork && <Offer key={earlierWork} name={earlierWork} />}
      {clashing && (
        <p className="banner warning row" role="alert">
          <span className="spacer">{baseName(clashing.path)} changed on the disk, in lines that you have edited.</span>
          <button onClick={() => useSaving.setState({ asking: 'to merge' })}>Compare…</button>
        </p>
      )}
      {clashing && asking !== 'no' && <ClashDialog key={clashing.path + clashing.version} path={clashing.path} />}
      {copyFailure && <p className="banner warning">Unsaved work will not outlive this studio: {copyFailure}</p>}
      {(['notice', 'failure'] as const).map(
        (kind) =>
          session[kind] && (
            <p key={kind} className={`banner row ${kind}`} role="alert">
              <span className="spacer">{session[kind]}</span>
              <IconButton icon="remove" label="Dismiss" onClick={() => useSession.setState({ [kind]: null })} />
            </p>
          ),
      )}
    </>
  );
}

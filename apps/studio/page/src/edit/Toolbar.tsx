import { useEffect, useRef } from 'react';
import { IconButton } from './fields';
import { dismiss, fileName, overwriteDisk, save, startSession, takeDisk, travel, unsaved, useSession } from './session';

function onShortcut(event: KeyboardEvent) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  const isOthersBox = event.target instanceof HTMLInputElement && !event.target.closest('.edit-panel');
  if (key === 's') save();
  else if (key === 'z' && !isOthersBox) travel(event.shiftKey ? 'redo' : 'undo');
  else if (key === 'y' && !isOthersBox) travel('redo');
  else return;
  event.preventDefault();
}

function ConflictDialog({ files }: { files: string[] }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="edit-dialog" aria-label="Changed on the disk" onClose={dismiss}>
      <h2>{files.map(fileName).join(', ')} changed on the disk</h2>
      <p>Another program wrote to it after you began to edit. Saving now would replace what that program wrote.</p>
      <div className="row">
        <button onClick={dismiss}>Cancel</button>
        <span className="spacer" />
        <button title="Undo brings your edits back" onClick={takeDisk}>
          Take the disk&apos;s version
        </button>
        <button className="edit-danger" onClick={overwriteDisk}>
          Overwrite
        </button>
      </div>
    </dialog>
  );
}

export function Toolbar() {
  const session = useSession();
  const files = unsaved(session).map(({ path }) => fileName(path));
  useEffect(startSession, []);
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  return (
    <div className="edit-toolbar">
      {files.length > 0 && (
        <span className="dim" title={files.join(', ')}>
          Unsaved changes
        </span>
      )}
      <IconButton icon="undo" label="Undo (Ctrl+Z)" disabled={!session.undo.length} onClick={() => travel('undo')} />
      <IconButton
        icon="redo"
        label="Redo (Ctrl+Shift+Z)"
        disabled={!session.redo.length}
        onClick={() => travel('redo')}
      />
      <button className={files.length ? 'edit-primary' : ''} title="Ctrl+S" disabled={!files.length} onClick={save}>
        Save
      </button>
      {session.conflicts.length > 0 && <ConflictDialog files={session.conflicts} />}
      {session.failure && (
        <p className="edit-toast" role="alert">
          {session.failure}
          <IconButton icon="remove" label="Dismiss" onClick={dismiss} />
        </p>
      )}
    </div>
  );
}

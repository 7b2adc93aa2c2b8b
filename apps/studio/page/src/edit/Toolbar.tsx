import { useEffect } from 'react';
import { baseName } from '../format';
import { IconButton } from './fields';
import { save, useSaving } from './saving';
import { startSession, travel, unsaved, useSession } from './session';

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

export function Toolbar() {
  const session = useSession();
  const files = unsaved(session).map(({ path }) => baseName(path));
  const { finishTyping, hasSaved } = useSaving();
  const isDirty = files.length > 0 || finishTyping !== null;
  useEffect(startSession, []);
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  return (
    <div className="edit-toolbar">
      <span className="dim" title={files.join(', ')}>
        {isDirty ? 'Unsaved changes' : hasSaved && 'Saved'}
      </span>
      <IconButton icon="undo" label="Undo (Ctrl+Z)" disabled={!session.undo.length} onClick={() => travel('undo')} />
      <IconButton
        icon="redo"
        label="Redo (Ctrl+Shift+Z)"
        disabled={!session.redo.length}
        onClick={() => travel('redo')}
      />
      <button className={isDirty ? 'edit-primary' : ''} title="Ctrl+S" disabled={!isDirty} onClick={save}>
        Save
      </button>
    </div>
  );
}

import type { Item } from './project';
import { asOneStep } from './session';

const BRAINS = ['tree', 'utility'] as const;

/** A switch for each type, which gives it this tree or utility set in place of the brain that it has. */
export function Runners({ brain, kind }: { brain: Item; kind: (typeof BRAINS)[number] }) {
  const { project } = brain;
  const brainsOf = (type: Item) => BRAINS.map((key) => type.get(key));
  const shelfOf = ({ id }: Item) => `${id} ${brain.id}`;
  const give = (type: Item) => {
    const isWrittenHere = brainsOf(type).some(({ exists, value }) => exists && typeof value !== 'string');
    const question = `${type.key} has a brain that is written nowhere else. Replace it? Switching off brings it back.`;
    if (isWrittenHere && !confirm(question)) return;
    asOneStep(() => {
      for (const old of brainsOf(type)) old.setAside(shelfOf(old));
      type.get(kind).set(brain.key);
    });
  };
  const takeBack = (type: Item) =>
    asOneStep(() => {
      type.get(kind).remove();
      for (const old of brainsOf(type)) old.bringBack(shelfOf(old));
    });
  return (
    <div className="edit-field">
      <label>Used by</label>
      <span className="edit-chips">
        {project.definitions('types').map((type) => {
          const hasOther = brainsOf(type).some(({ key, exists }) => exists && key !== kind);
          const on = project.inherited(type, kind)?.text === brain.key && !hasOther;
          return (
            <button key={type.key} aria-pressed={on} onClick={() => (on ? takeBack(type) : give(type))}>
              {type.key}
            </button>
          );
        })}
      </span>
    </div>
  );
}

// The editor of behaviour trees and state machines: an outline, a palette, and the chosen row's settings.
import { Fragment, type KeyboardEvent, useMemo, useState } from 'react';
import { Runners } from '../Runners';
import { Menu, NameBox, Origin, Picker, useVocabulary } from '../fields';
import { pick, useFocus, useSelected } from '../focus';
import { type Item, type Project, unusedName } from '../project';
import type { Choice } from '../vocabulary';
import type { Value } from '../yaml-write';
import { NodeFields, renameTree } from './NodeFields';
import { Outline, draggable, focusOutline } from './Outline';
import { StateDiagram } from './StateDiagram';
import { VACANT, addValue, wrap } from './changes';
import { chooseRow, commandsFor, usualPlace } from './commands';
import { type Row, outline, treesOf } from './rows';
import { paletteOf, wrapperChoices } from './palette';
import { useRunning } from './running';
import './tree.css';

function Palette({ project, row }: { project: Project; row: Row }) {
  const vocabulary = useVocabulary();
  const [search, setSearch] = useState('');
  const all = useMemo(() => paletteOf(vocabulary, project), [vocabulary, project]);
  const found = all.filter(({ label }) => label.toLowerCase().includes(search.trim().toLowerCase()));
  const add = (choice?: Choice<Value>) => {
    if (choice) chooseRow(addValue(row, usualPlace(row), choice.value));
    setSearch('');
    focusOutline();
  };
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === 'Enter' && search.trim()) add(found.find(({ label }) => label === search.trim()) ?? found[0]);
    if (key === 'Escape') add();
  };
  return (
    <div className="palette" role="group" aria-label="Palette">
      <input
        aria-label="Find a node"
        placeholder="Add a node (A)"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="palette-list">
        {found.map((choice, index) => (
          <Fragment key={`${choice.group} ${choice.label}`}>
            {choice.group !== found[index - 1]?.group && <h3>{choice.group}</h3>}
            <div
              role="button"
              className="ellipsis"
              title={choice.hint}
              onClick={() => add(choice)}
              {...draggable(choice)}
            >
              {choice.label}
            </div>
          </Fragment>
        ))}
      </div>
    </div>
  );
}

/** The nearest state machine that the row is, or is part of. */
const machineOf = (row?: Row): Row | undefined => (!row || row.kind === 'states' ? row : machineOf(row.parent));
const stateOf = (row: Row | undefined, machine: Row): Row | undefined =>
  !row || row.parent === machine ? row : stateOf(row.parent, machine);

function Editor({ tree }: { tree: Item }) {
  const vocabulary = useVocabulary();
  const rows = useMemo(() => outline(vocabulary, tree), [vocabulary, tree]);
  const running = useRunning(rows);
  const id = useFocus(({ picks }) => picks.row);
  // Where the chosen row has gone, as after an undo, the nearest that held it stands in.
  const chosen = rows.findLast(({ item }) => `${id?.slice(0, -1)},`.startsWith(`${item.id.slice(0, -1)},`)) ?? rows[0];
  if (!chosen) return null;
  const commands = commandsFor(chosen, rows, tree);
  const machine = machineOf(chosen);
  return (
    <>
      <div className="tree-commands row">
        <Menu
          face="Wrap in…"
          label="Wrap in"
          choices={chosen.role === 'node' ? wrapperChoices(vocabulary, tree.project) : []}
          onPick={(make) => {
            chooseRow(wrap(chosen, make));
            focusOutline();
          }}
        />
        {commands.map(
          ({ title, key, hasButton, run }) =>
            hasButton && (
              <button key={key} title={key} disabled={!run} onClick={() => run && chooseRow(run())}>
                {title}
              </button>
            ),
        )}
      </div>
      <div className="tree-body">
        <Outline {...{ rows, chosen, running, commands }} />
        <Palette project={tree.project} row={chosen} />
      </div>
      <div className="tree-details">
        <section
          key={chosen.item.id}
          className="node-fields scroll"
          aria-label="Node's settings"
          onKeyDown={({ key }) => key === 'Escape' && focusOutline()}
        >
          <NodeFields row={chosen} />
        </section>
        {machine && (
          <StateDiagram
            machine={machine.shown}
            chosen={stateOf(chosen, machine)?.item.key}
            running={[...running].find(({ parent }) => parent === machine)?.item.key}
          />
        )}
      </div>
    </>
  );
}

export function TreeEditor({ project }: { project: Project }) {
  const vocabulary = useVocabulary();
  const trees = useMemo(() => treesOf(project), [project]);
  const picked = useFocus(({ picks }) => picks.tree);
  const own = project.inherited(project.originOf(useSelected()), 'tree');
  const all = [...trees];
  const [name, tree] =
    all.find(([other]) => other === picked) ??
    all.find(([other, { address }]) => other === own?.value || address === own?.address) ??
    all.find(([, { file }]) => !file.stock) ??
    all[0] ??
    [];
  const add = () => {
    const added = unusedName('brain', [...trees.keys()]);
    project.opened.at(['trees', added]).set(VACANT);
    pick({ tree: added });
  };
  const rename = (named: Item, to: string) => {
    renameTree(vocabulary, named, to);
    pick({ tree: trees.has(to) ? name : to });
  };
  return (
    <div className="tree-editor">
      <div className="tree-head">
        <div className="edit-heading">
          <h3>Tree</h3>
          {name && (
            <Picker label="Tree" names={[...trees.keys()]} value={name} onPick={(other) => pick({ tree: other })} />
          )}
          <button onClick={add}>+ Add tree</button>
        </div>
        {!tree && <p className="edit-note">This scenario has no trees yet.</p>}
        {tree && <Origin item={tree} />}
        {tree?.path.length === 2 && (
          <details>
            <summary>Its name, and who runs it</summary>
            {!tree.file.stock && (
              <NameBox label="Name of the tree" name={tree.key} onRename={(to) => rename(tree, to)} />
            )}
            <Runners brain={tree} kind="tree" />
          </details>
        )}
      </div>
      {tree && <Editor key={name} tree={tree} />}
    </div>
  );
}

// The settings of the chosen row of a tree.
import { useState } from 'react';
import { Arguments } from '../Methods';
import { Fault, Field, IconButton, ListButtons, Menu, NameBox, titled, useVocabulary } from '../fields';
import { pick } from '../focus';
import { type Item, unusedName } from '../project';
import { asOneStep, fail } from '../session';
import { faultOfName, findUses } from '../uses';
import { EXPRESSION, type Vocabulary, boardKeys, nodeSchema, schemasAt } from '../vocabulary';
import type { Value } from '../yaml-write';
import { DEFINED_FOR, addTransition, addValue, renameState } from './changes';
import { chooseRow } from './commands';
import type { Row } from './rows';

const NEW_KEYS: Record<string, Value> = { bool: false, number: 0, position: { type: 'position' } };
const FIRST_VALUES: Record<string, Value> = { bool: true, number: 1, position: 'self.position' };

export function renameTree(vocabulary: Vocabulary, tree: Item, name: string) {
  const { project } = tree;
  const fault = tree.file.stock ? 'A stock tree keeps its name.' : faultOfName(name, project.names('trees'), false);
  if (fault) return fail(fault);
  asOneStep(() => {
    for (const use of findUses(vocabulary, project, 'tree', tree.key)) use.rename(name);
    tree.rename(name);
  });
}

/** What a `set` assigns. A key that no board has yet is declared as it is added. */
function Assignments({ values }: { values: Item }) {
  const { project } = values;
  const [name, setName] = useState('');
  const keys = boardKeys(useVocabulary(), project).filter(({ label }) => !values.get(label).exists);
  const choices = keys.map(({ label, hint, type = '' }) => ({ label, hint, value: FIRST_VALUES[type] ?? label }));
  const declare = (type: string) => {
    const [, board = 'memory', key] = /^(?:(\w+)\.)?(\w+)$/.exec(name.trim()) ?? [];
    if (!key) return fail('Type the new key first, as board.key.');
    asOneStep(() => {
      const declared = (project.definition('boards', board) ?? project.opened.at(['boards', board])).at(['keys', key]);
      if (!declared.exists) declared.set(NEW_KEYS[type] ?? null);
      values.get(`${board}.${key}`).set(FIRST_VALUES[type] ?? null);
    });
    setName('');
  };
  return (
    <>
      {values.entries().map((value) => (
        <Field key={value.key} item={value} label={value.key} schema={EXPRESSION} required>
          <IconButton icon="remove" label={`Remove ${value.key}`} onClick={value.remove} />
        </Field>
      ))}
      <div className="edit-field">
        <Menu label="Add key" choices={choices} onPick={(value, key) => values.get(key).set(value)} />
        <input
          aria-label="New key"
          placeholder="memory.new_key"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Menu
          label="Declare as"
          choices={Object.keys(NEW_KEYS).map((type) => ({ label: type, value: type }))}
          onPick={declare}
        />
      </div>
    </>
  );
}

function Transitions({ owner, machine, heading }: { owner: Item; machine: Item; heading: string }) {
  const list = owner.get('transitions');
  const states = machine
    .get('states')
    .entries()
    .map(({ key }) => key);
  return (
    <>
      <div className="edit-heading">
        <h3>{heading}</h3>
        <Menu
          label="Add transition"
          choices={states.map((to) => ({ label: `to ${to}`, value: to }))}
          onPick={(to) => addTransition(owner, to)}
        />
      </div>
      {list.items().map((transition, index) => (
        <section key={index} className="edit-part" aria-label={`Transition ${index + 1}`}>
          <Fault item={transition} alone />
          <Field item={transition.get('to')} label="To" schema={{ enum: states }} required>
            <ListButtons list={list} index={index} what="transition" />
          </Field>
          <Field
            item={transition.get('on')}
            label="On"
            schema={{
              examples: ['success', 'failure'],
              description: 'success, failure, or an event that the game sends',
            }}
          />
          <Field item={transition.get('when')} label="When" schema={EXPRESSION} />
        </section>
      ))}
    </>
  );
}

function StateFields({ row }: { row: Row }) {
  const { item } = row;
  const rename = (name: string) => {
    const fault = faultOfName(
      name,
      item.parent.entries().map(({ key }) => key),
      false,
    );
    if (fault) fail(fault);
    else chooseRow(renameState(row, name));
  };
  return (
    <>
      <NameBox label="State" name={item.key} onRename={rename} />
      <Transitions owner={item} machine={item.parent.parent} heading="Transitions" />
    </>
  );
}

function MachineFields({ row }: { row: Row }) {
  const machine = row.shown;
  const states = machine
    .get('states')
    .entries()
    .map(({ key }) => key);
  return (
    <>
      <Field item={machine.get('start')} label="Start" schema={{ enum: states, default: states[0] }}>
        <button onClick={() => chooseRow(addValue(row, 'into', 'succeed')?.slice(0, -1))}>+ Add state</button>
      </Field>
      <Transitions owner={machine} machine={machine} heading="From any state" />
    </>
  );
}

function Subtree({ node }: { node: Item }) {
  const vocabulary = useVocabulary();
  const tree = node.project.definition('trees', node.get('tree').text);
  if (!tree) return null;
  return (
    <>
      {!tree.file.stock && (
        <NameBox label="Rename it" name={tree.key} onRename={(name) => renameTree(vocabulary, tree, name)} />
      )}
      <button onClick={() => pick({ tree: tree.key })}>Open {tree.key}</button>
    </>
  );
}

/** The token or the bark that a node names. Its settings are shared by every node that does. */
function Definition({ name, section, first }: { name: Item; section: string; first: Value }) {
  const { project } = name;
  const definition = project.definition(section, name.text);
  const keys = schemasAt(useVocabulary(), [section, name.text]).find(({ properties }) => properties)?.properties ?? {};
  const noun = section.slice(0, -1);
  const add = () =>
    asOneStep(() => {
      const added = unusedName(noun, project.names(section));
      name.set(added);
      project.opened.at([section, added]).set(first);
    });
  return (
    <>
      <div className="edit-heading">
        <h3>The {noun}</h3>
        <button onClick={add}>+ Add {noun}</button>
      </div>
      {definition &&
        Object.entries(keys).map(([key, schema]) => (
          <Field key={key} item={definition.get(key)} label={titled(key)} schema={schema} />
        ))}
    </>
  );
}

export function NodeFields({ row }: { row: Row }) {
  const { role, kind, shown, holders } = row;
  const vocabulary = useVocabulary();
  const keys = nodeSchema(vocabulary, kind)?.properties ?? {};
  if (role === 'gap') return <p className="edit-note">A missing branch succeeds. Add a node to fill it.</p>;
  if (role === 'state') return <StateFields row={row} />;
  if (role === 'branch')
    return (
      <>
        <Field item={shown.get('when')} label="When" schema={EXPRESSION} />
        <Field item={shown.get('name')} label="Name" />
      </>
    );
  if (kind === 'states') return <MachineFields row={row} />;
  if (kind === 'set') return <Assignments values={shown.get('set')} />;
  if (kind === 'utility' && typeof shown.get(kind).value === 'string')
    return <Field item={shown.get(kind)} label="Utility set" schema={{ 'x-names': 'utility' }} required />;
  const isAction = vocabulary.manifest.actions?.some(({ name }) => name === kind);
  const holdsUnderOwnKey = holders.some(({ item }) => item.key === kind);
  const hasArguments = isAction ? !holdsUnderOwnKey : !holders.length && kind !== 'succeed' && kind !== 'fail';
  const options = Object.entries(hasArguments || shown.isList || !holders.length ? {} : keys).filter(
    ([key]) => !holders.some(({ item }) => item.key === key),
  );
  const defined = DEFINED_FOR[kind];
  return (
    <>
      <p className="edit-note">{keys[kind]?.description}</p>
      {hasArguments && <Arguments node={shown} kind={kind} />}
      {kind === 'tree' && <Subtree node={shown} />}
      {holders.length > 0 && <Fault item={shown} alone />}
      {defined && <Definition name={shown.get(kind)} {...defined} />}
      {options.map(([key, schema]) => (
        <Field key={key} item={shown.get(key)} label={titled(key)} schema={schema} required={key === kind} />
      ))}
      {kind === 'selector' && (
        <button onClick={() => chooseRow(addValue(row, 'into', { when: true, do: 'succeed' }, true))}>
          + Add branch
        </button>
      )}
    </>
  );
}

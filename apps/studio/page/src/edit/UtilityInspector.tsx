import { useState } from 'react';
import type { Score } from '../inspector/answers';
import { CurveEditor } from './CurveEditor';
import { Methods } from './Methods';
import { Runners } from './Runners';
import { Card, Fault, Fields, Input, ListButtons, Menu, Origin, Picker, type Row, useVocabulary } from './fields';
import { pick, useUtility } from './focus';
import { spanOfInput } from './input-range';
import { type Item, type Project, unusedName } from './project';
import { useScores } from './scores';
import { EXPRESSION, inputChoices, methodChoices } from './vocabulary';
import type { Value } from './yaml-write';

const SET_ROWS: Row[] = [
  ['margin', 'Margin', [0, 0.5, 0.01]],
  ['back_off', 'Back off', [0, 10, 0.1], 's'],
  ['interval', 'Interval', [0, 2, 0.05], 's'],
];
const ACTION_ROWS: Row[] = [
  ['name', 'Name'],
  ['weight', 'Weight', [0, 2, 0.01]],
  ['for_each', 'For each'],
];

function Considerations({ action, score }: { action: Item; score?: Score }) {
  const list = action.get('considerations');
  const choices = inputChoices(useVocabulary(), action.project, action.get('for_each').exists);
  // Without a curve the input is the score, which suits only one from 0 to 1.
  const add = async (input: string) => {
    const [from, to] = await spanOfInput(input, action);
    list.append(from === 0 && to === 1 ? { input } : { input, curve: { shape: 'linear', from, to } });
  };
  return (
    <>
      <div className="edit-heading">
        <h3>Considerations</h3>
        <Menu label="Add consideration" choices={choices} onPick={(input) => void add(input)} />
      </div>
      {!list.items().length && <p className="edit-note">With none, its score is its weight.</p>}
      {list.items().map((consideration, index) => (
        <section key={index} className="edit-part" aria-label={`Consideration ${index + 1}`}>
          <header className="edit-expression">
            <Input item={consideration.get('input')} label="Input" schema={EXPRESSION} clear={() => undefined} />
            <Menu narrow label="Pick an input" choices={choices} onPick={consideration.get('input').set} />
            <ListButtons list={list} index={index} what="consideration" />
          </header>
          <Fault item={consideration.get('input')} />
          <CurveEditor curve={consideration.get('curve')} now={score?.considerations[index]} />
        </section>
      ))}
    </>
  );
}

function ScoreBadge({ score }: { score?: Score }) {
  if (!score) return null;
  return (
    <span
      className={score.running ? 'edit-score running' : 'edit-score'}
      title="The selected agent's score at the playhead"
    >
      {score.running && 'running '}
      {score.score.toFixed(2)}
    </span>
  );
}

function Actions({ set }: { set: Item }) {
  const actions = set.get('actions');
  const scoreOf = useScores(set);
  const [open, setOpen] = useState(0);
  const vocabulary = useVocabulary();
  const all = actions.items();
  const add = (node: Value, stem: string) => {
    actions.append({
      name: unusedName(
        stem,
        all.map((action) => action.get('name').text),
      ),
      weight: 0.5,
      do: node,
    });
    setOpen(all.length);
  };
  return (
    <>
      <div className="edit-heading">
        <h3>Actions</h3>
        <Menu label="Add action" choices={methodChoices(vocabulary, actions.project)} onPick={add} />
      </div>
      {all.map((action, index) => (
        <Card
          key={index}
          item={action}
          name={`Action ${index + 1}`}
          open={index === open}
          onToggle={() => setOpen(index === open ? -1 : index)}
          buttons={
            <ListButtons
              list={actions}
              index={index}
              what="action"
              keepOne
              onMove={(to) => setOpen(open === index ? to : open === to ? index : open)}
            />
          }
          summary={
            <>
              <b className="ellipsis">{action.get('name').text}</b>
              <span className="dim">× {action.get('weight').text || 1}</span>
              <ScoreBadge score={scoreOf(action)} />
            </>
          }
        >
          <Fields item={action} map="action" rows={ACTION_ROWS} />
          {(action.get('range').exists || ['allies', 'squad_mates'].includes(action.get('for_each').word)) && (
            <Fields item={action} map="action" rows={[['range', 'Within range']]} />
          )}
          <Considerations action={action} score={scoreOf(action)} />
          <Methods action={action} />
        </Card>
      ))}
    </>
  );
}

export function UtilityInspector({ project }: { project: Project }) {
  const set = useUtility(project);
  const names = project.names('utility');
  const add = () => {
    const name = unusedName('choices', names);
    project.opened
      .get('utility')
      .get(name)
      .set({ actions: [{ name: 'idle', weight: 0.1, do: 'wait_forever' }] });
    pick({ utility: name });
  };
  return (
    <div className="scroll">
      <div className="edit-heading">
        <h3>Utility set</h3>
        {set && (
          <Picker
            label="Utility set"
            names={names}
            value={set.path.length > 2 ? "(the agent's own)" : set.key}
            onPick={(utility) => pick({ utility })}
          />
        )}
        <button onClick={add}>+ Add set</button>
      </div>
      {!set && (
        <p className="edit-note">
          This scenario has no utility sets yet. A type runs one by naming it as its <code>utility</code>.
        </p>
      )}
      {set && (
        <section key={set.id}>
          <Origin item={set} />
          <details>
            <summary>Who runs it, and when it changes its mind</summary>
            {set.path.length === 2 && <Runners brain={set} kind="utility" />}
            <Fields item={set} map="utility_set" rows={SET_ROWS} />
          </details>
          <Actions set={set} />
        </section>
      )}
    </div>
  );
}

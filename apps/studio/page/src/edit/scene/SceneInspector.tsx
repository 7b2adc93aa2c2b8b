// The tools that place things on the map, and the settings of the chosen thing.
import { useEffect } from 'react';
import { belongsToTarget } from '../../keyboard';
import { Fault, Field, Fields, NameBox, Origin, type Row, titled, useVocabulary } from '../fields';
import { pick, sensorsOf, useFocus } from '../focus';
import type { Item, Project } from '../project';
import { Roster } from '../SquadInspector';
import { boardKeys, keysOf } from '../vocabulary';
import { BRUSHES, addGrid, levelOf } from './grid';
import './scene.css';
import { useThings } from './selection';
import { KINDS, type Thing, deleteThing, duplicateThing, keysOfKind, renameThing, turnThing } from './things';
import { chooseTool } from './ToolLayer';

const TURN_DEGREES = 15;
const NEW_GRID = [24, 16] as const;
const AGENT_KEYS = ['type', 'team', 'at', 'facing'];
const LEVEL_ROWS: Row[] = [['ambient_light', 'Ambient light', [0, 1, 0.05]]];
const SHAPE_KEYS = ['size', 'radius', 'outline'];

function Tools({ project }: { project: Project }) {
  const tool = useFocus((state) => state.tool);
  const vocabulary = useVocabulary();
  const level = levelOf(project);
  const kinds = KINDS.filter((kind) => kind.isNamed || Object.keys(keysOfKind(vocabulary, kind)).length);
  const hint = KINDS.find(({ title }) => title === tool)?.hint.concat(' Enter places it in the middle of the map.');
  const button = (title: string, color?: string) => (
    <button key={title} aria-pressed={tool === title} onClick={() => chooseTool(tool === title ? null : title)}>
      {color && <i className="swatch" style={{ background: color }} />}
      {title}
    </button>
  );
  return (
    <>
      <div className="scene-tools" role="group" aria-label="Place">
        <h3>Place</h3>
        <span>{kinds.map(({ title, color }) => button(title, color))}</span>
      </div>
      {!level.get('file').exists && (
        <div className="scene-tools" role="group" aria-label="Paint">
          <h3>Paint</h3>
          <span>
            {level.get('grid').exists ? (
              Object.keys(BRUSHES).map((brush) => button(brush))
            ) : (
              <button onClick={() => addGrid(level, ...NEW_GRID)}>+ Add a grid</button>
            )}
          </span>
        </div>
      )}
      <p className="edit-note scene-hint">
        {tool
          ? (hint ?? 'Drag over the cells. Esc puts the brush down.')
          : 'Choose a tool, or drag what is on the map.'}
      </p>
    </>
  );
}

/** The keys of its type that an agent most often has for itself. */
function AgentFields({ agent }: { agent: Item }) {
  const vocabulary = useVocabulary();
  const { project } = agent;
  const sensors = sensorsOf(project, agent);
  const toggle = (name: string) =>
    agent.get('sensors').set(sensors.includes(name) ? sensors.filter((other) => other !== name) : [...sensors, name]);
  const routeKeys = boardKeys(vocabulary, project).filter(({ type }) => type === 'route');
  const choice = (item: Item, label: string, section: string) =>
    typeof (item.value ?? '') === 'string' && (
      <Field key={label} item={item} label={label} schema={{ 'x-names': section }} />
    );
  return (
    <>
      <Fields item={agent} map="agent" rows={AGENT_KEYS.map((key) => [key, titled(key)])} />
      <Field
        item={agent.get('speed')}
        label="Speed"
        schema={{ default: project.inherited(agent, 'speed')?.value ?? keysOf(vocabulary, 'agent').speed?.default }}
      />
      {!agent.get('utility').exists && choice(agent.get('tree'), 'Own tree', 'trees')}
      {routeKeys.map(({ label }) => choice(agent.get('set').get(label), label, 'routes'))}
      <div className="edit-field">
        <label>Sensors</label>
        <span className="edit-chips">
          {project.names('sensors').map((name) => (
            <button key={name} aria-pressed={sensors.includes(name)} onClick={() => toggle(name)}>
              {name}
            </button>
          ))}
        </span>
      </div>
    </>
  );
}

function ThingFields({ thing: { kind, item } }: { thing: Thing }) {
  const keys = keysOfKind(useVocabulary(), kind);
  if (kind.isNamed) return <Field item={item} label={kind.name === 'route' ? 'Waypoints' : 'At'} required />;
  if (kind.name === 'agent') return <AgentFields agent={item} />;
  const isShown = (key: string) =>
    !['name', 'members', kind.name === 'spot' && 'tag'].includes(key) &&
    (item.get(key).exists || kind.name === 'light' || !SHAPE_KEYS.includes(key));
  return (
    <>
      {Object.entries(keys).map(
        ([key, schema]) =>
          isShown(key) && (
            <Field
              key={key}
              item={item.get(key)}
              label={titled(key)}
              schema={key === 'patrol' && !item.get(key).isList ? { ...schema, 'x-names': 'routes' } : schema}
            />
          ),
      )}
      {kind.name === 'squad' && <Roster members={item.get('members')} />}
    </>
  );
}

function Chosen({ thing }: { thing: Thing }) {
  const vocabulary = useVocabulary();
  const turn = (way: number) => turnThing(vocabulary, thing, way * TURN_DEGREES);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const key = `${event.ctrlKey || event.metaKey ? 'Ctrl+' : ''}${event.key.toLowerCase()}`;
      if (belongsToTarget(event) || event.defaultPrevented || event.altKey) return;
      if (key === 'delete') deleteThing(vocabulary, thing);
      else if (key === 'Ctrl+d') duplicateThing(thing);
      else if (key === 'r') turn(event.shiftKey ? -1 : 1);
      else return;
      event.preventDefault();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  });
  return (
    <section aria-label="Chosen thing">
      <div className="edit-heading">
        <h3>{thing.kind.title}</h3>
        <button title="R, or Shift+R the other way" onClick={() => turn(1)}>
          Turn
        </button>
        <button title="Ctrl+D" onClick={() => duplicateThing(thing)}>
          Duplicate
        </button>
        <button title="Delete" onClick={() => deleteThing(vocabulary, thing)}>
          Delete
        </button>
      </div>
      <Origin item={thing.item} />
      <NameBox
        label={thing.kind.name === 'spot' ? 'Tag' : 'Name'}
        name={thing.name}
        onRename={(name) => renameThing(vocabulary, thing, name)}
      />
      {!thing.kind.isNamed && <Fault item={thing.item} alone />}
      <ThingFields thing={thing} />
    </section>
  );
}

export function SceneInspector({ project }: { project: Project }) {
  const { things, chosen } = useThings(project);
  const level = levelOf(project);
  useEffect(() => () => chooseTool(null), []);
  return (
    <div className="scroll">
      <Tools project={project} />
      <div className="edit-field">
        <label htmlFor="chosen-thing">Chosen</label>
        <select
          id="chosen-thing"
          value={chosen?.item.address ?? ''}
          onChange={({ target }) => pick({ thing: target.value })}
        >
          <option value="">nothing</option>
          {KINDS.filter((kind) => things.some((thing) => thing.kind === kind)).map((kind) => (
            <optgroup key={kind.name} label={`${kind.title}s`}>
              {things.map(
                ({ item: { address }, label, kind: own }) =>
                  own === kind && (
                    <option key={address} value={address}>
                      {label}
                    </option>
                  ),
              )}
            </optgroup>
          ))}
        </select>
      </div>
      {chosen && <Chosen key={chosen.item.address} thing={chosen} />}
      <div className="edit-heading">
        <h3>Scenario</h3>
      </div>
      <Field
        item={project.opened.get('duration')}
        label="Duration"
        schema={useVocabulary().schema.properties?.duration}
      />
      {level.exists && <Fields item={level} map="level" rows={LEVEL_ROWS} />}
    </div>
  );
}

import {
  Card,
  Fault,
  Field,
  Fields,
  ListButtons,
  Menu,
  Origin,
  Picker,
  type Row,
  fullColor,
  useVocabulary,
} from './fields';
import { pick, sensorsOf, useFocus, useSelected, useSensor } from './focus';
import { type Item, type Project, unusedName } from './project';
import { asOneStep } from './session';
import { keysOf } from './vocabulary';
import type { Value } from './yaml-write';

const NEW_CONE = { fov: 60, range: 5, awareness: 'medium' };
const NEW_SENSORS = [
  { label: 'eyes', value: { sense: 'vision', cones: [NEW_CONE] } },
  { label: 'ears', value: { sense: 'hearing' } },
] as { label: string; value: Value }[];
const NEW_SIGNALS = [
  { label: 'vision', value: { sense: 'vision', heights: [1.2] } },
  { label: 'hearing', value: { sense: 'hearing', range: 5 } },
] as { label: string; value: Value }[];

const SENSOR_ROWS: Row[] = [
  ['cooldown', 'Cooldown', [0, 20, 0.1], 's'],
  ['interval', 'Interval', [0, 1, 0.01], 's'],
  ['handler', 'Handler'],
];
const MORE_SENSOR_ROWS: Row[] = [
  ['detects', 'Detects'],
  ['eye_height', 'Height', [0, 4, 0.1], 'm'],
  ['threshold', 'Threshold', [0, 1, 0.01]],
  ['max_links', 'Most links', [1, 64, 1]],
];
const CONE_ROWS: Row[] = [
  ['fov', 'Field of view', [0, 360, 1], '°'],
  ['range', 'Range', [0, 30, 0.1], 'm'],
  ['offset', 'Offset', [-180, 180, 1], '°'],
  ['delay', 'Delay', [0, 3, 0.01], 's'],
  ['color', 'Colour'],
  ['draw', 'Draw'],
];
const MORE_CONE_ROWS: Row[] = [
  ['vertical_fov', 'Vertical view', [0, 180, 1], '°'],
  ['needs_light', 'Needs light', [0, 1, 0.05]],
  ['needs_motion', 'Needs motion', [0, 1, 0.05]],
];
const SOUND_ROWS: Row[] = [
  ['range', 'Range', [0, 40, 0.5], 'm'],
  ['range_per_speed', 'Per speed', [0, 5, 0.1], 's'],
  ['attenuated', 'Attenuated'],
];

export const useConeColor = () => {
  const usual = String(keysOf(useVocabulary(), 'cone').color?.default);
  return (cone: Item) => fullColor(cone.get('color').text || usual).slice(0, 7);
};

function Cones({ cones }: { cones: Item }) {
  const chosen = useFocus((state) => state.cone);
  const colorOf = useConeColor();
  // No cone gives the first level, which is none.
  const { awareness } = keysOf(useVocabulary(), 'cone');
  const choose = (cone: number) => useFocus.setState({ cone });
  const add = () => {
    cones.append(NEW_CONE);
    choose(cones.items().length);
  };
  return (
    <>
      <div className="edit-heading">
        <h3>Cones</h3>
        <button onClick={add}>+ Add cone</button>
      </div>
      {cones.items().map((cone, index) => (
        <Card
          key={index}
          item={cone}
          name={`Cone ${index + 1}`}
          open={index === chosen}
          onToggle={() => choose(index === chosen ? -1 : index)}
          buttons={<ListButtons list={cones} index={index} what="cone" onMove={choose} />}
          summary={
            <>
              <i className="edit-swatch" style={{ background: colorOf(cone) }} />
              <b>{cone.get('awareness').word}</b>
              <span className="dim ellipsis">
                {cone.get('fov').text}° to {cone.get('range').text} m
                {cone.get('offset').number(0) ? `, turned ${cone.get('offset').text}°` : ''}
              </span>
            </>
          }
        >
          <Field
            item={cone.get('awareness')}
            label="Awareness"
            schema={{ ...awareness, enum: awareness?.enum?.slice(1) }}
            required
          />
          <Fields item={cone} map="cone" rows={CONE_ROWS} />
          <details>
            <summary>Height, light and motion</summary>
            <Fields item={cone} map="cone" rows={MORE_CONE_ROWS} />
          </details>
        </Card>
      ))}
    </>
  );
}

/** A list that an agent or a type inherits becomes its own before it is added to. */
function extend(owner: Item, key: string, usual: Value[], value: Value) {
  const inherited = owner.project.inherited(owner, key);
  if (owner.get(key).exists) owner.get(key).append(value);
  else owner.get(key).set([...(inherited?.items().map((item) => item.value ?? null) ?? usual), value]);
}

/** Eyes must have cones, and ears may not. */
function Sense({ sensor }: { sensor: Item }) {
  const [sense, cones] = [sensor.get('sense'), sensor.get('cones')];
  const senses = keysOf(useVocabulary(), 'sensor').sense?.enum ?? [];
  const change = (next: string) =>
    asOneStep(() => {
      sense.set(next);
      if (next === 'hearing') cones.setAside();
      else if (!cones.exists && !cones.bringBack()) cones.set([NEW_CONE]);
    });
  return (
    <>
      <div className="edit-field">
        <label>Sense</label>
        <Picker label="Sense" names={senses} value={sense.word || 'vision'} onPick={change} />
      </div>
      <Fault item={sense} />
    </>
  );
}

function Carriers({ project, sensor }: { project: Project; sensor: string }) {
  const toggle = (type: Item, on: boolean) => {
    const own = type
      .get('sensors')
      .items()
      .find(({ text }) => text === sensor);
    if (on) extend(type, 'sensors', [], sensor);
    else if (own) own.remove();
    else type.get('sensors').set(sensorsOf(project, type).filter((name) => name !== sensor));
  };
  return (
    <div className="edit-field">
      <label>Used by</label>
      <span className="edit-chips">
        {project.definitions('types').map((type) => {
          const on = sensorsOf(project, type).includes(sensor);
          return (
            <button key={type.key} aria-pressed={on} onClick={() => toggle(type, !on)}>
              {type.key}
            </button>
          );
        })}
      </span>
    </div>
  );
}

function Signals({ project }: { project: Project }) {
  const vocabulary = useVocabulary();
  const picked = useFocus(({ picks }) => picks.emitter);
  const selected = project.originOf(useSelected());
  const owners = new Map<string, Item>([
    ...project.definitions('types').map((type) => [`type ${type.key}`, type] as const),
    ...project.list('agents').map((agent) => [`agent ${agent.get('name').text}`, agent] as const),
  ]);
  const names = [...owners.keys()];
  const name = picked ?? names.find((other) => owners.get(other)?.id === selected?.id) ?? names[0] ?? '';
  const owner = owners.get(name);
  if (!owner) return null;
  const signals = project.inherited(owner, 'signals');
  return (
    <section aria-label="Signals">
      <div className="edit-heading">
        <h3>Signals of</h3>
        <Picker label="Whose signals" names={names} value={name} onPick={(emitter) => pick({ emitter })} />
        <Menu
          label="Add signal"
          choices={NEW_SIGNALS}
          onPick={(signal) => extend(owner, 'signals', [{ sense: 'vision' }], signal)}
        />
      </div>
      {!signals && <p className="edit-note">It can be seen, and makes no sound.</p>}
      {signals && signals.id !== owner.get('signals').id && (
        <p className="edit-note">These are of the type {signals.path[1]}.</p>
      )}
      {signals?.items().map((signal, index) => (
        <section key={index} className="edit-part" aria-label={`Signal ${index + 1}`}>
          <header>
            <b>{signal.get('sense').word || 'vision'}</b>
            <ListButtons list={signals} index={index} what="signal" />
          </header>
          <Fault item={signal} alone />
          {signal.get('sense').word === 'hearing' ? (
            <Fields item={signal} map="signal" rows={SOUND_ROWS} />
          ) : (
            <Field
              item={signal.get('heights')}
              label="Heights"
              schema={{ ...keysOf(vocabulary, 'signal').heights, default: [1.2] }}
            />
          )}
          <Fields item={signal} map="signal" rows={[['tag', 'Tag']]} />
        </section>
      ))}
    </section>
  );
}

export function SensorInspector({ project }: { project: Project }) {
  const sensor = useSensor(project);
  const names = project.names('sensors');
  const hears = sensor?.get('sense').word === 'hearing';
  const add = (definition: Value, stem: string) =>
    asOneStep(() => {
      const name = unusedName(stem, names);
      project.opened.get('sensors').get(name).set(definition);
      pick({ sensor: name });
    });
  return (
    <div className="scroll">
      <div className="edit-heading">
        <h3>Sensor</h3>
        {sensor && <Picker label="Sensor" names={names} value={sensor.key} onPick={(name) => pick({ sensor: name })} />}
        <Menu label="Add sensor" choices={NEW_SENSORS} onPick={add} />
      </div>
      {!sensor && <p className="edit-note">This scenario has no sensors yet.</p>}
      {sensor && (
        <section key={sensor.key} aria-label="Sensor's settings">
          <Origin item={sensor} />
          <Fault item={sensor} alone />
          <Sense sensor={sensor} />
          <Fields
            item={sensor}
            map="sensor"
            rows={[...SENSOR_ROWS, hears ? ['acuity', 'Acuity', [0, 4, 0.05], '×'] : ['draw', 'Preview cones']]}
          />
          <details>
            <summary>Who has it, and what it detects</summary>
            <Carriers project={project} sensor={sensor.key} />
            <Fields item={sensor} map="sensor" rows={MORE_SENSOR_ROWS} />
          </details>
          {(!hears || sensor.get('cones').items().length > 0) && <Cones cones={sensor.get('cones')} />}
        </section>
      )}
      <Signals project={project} />
    </div>
  );
}

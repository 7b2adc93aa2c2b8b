import { snap } from './drag';
import { Fault, Field, Fields, IconButton, Menu, Origin, Picker, type Row, useVocabulary } from './fields';
import { pick, useSquad } from './focus';
import { type Item, type Project, unusedName } from './project';
import { asOneStep } from './session';
import { type Offset, shapeOf, useSlots, writeSlot } from './slots';
import { keysOf } from './vocabulary';

const ROW_SPACING: Row = ['row_spacing', 'Row spacing', [0.5, 8, 0.1], 'm'];
const SPACING_ROWS: Row[] = [ROW_SPACING, ['column_spacing', 'Column spacing', [0.5, 8, 0.1], 'm']];
const SHAPE_ROWS: Record<string, Row[]> = {
  line: [['per_row', 'Per row', [1, 12, 1]], ...SPACING_ROWS],
  circle: [
    ['per_ring', 'Per ring', [1, 16, 1]],
    ['radius', 'Radius', [0.5, 10, 0.1], 'm'],
    ['ring_spacing', 'Ring spacing', [0, 8, 0.1], 'm'],
    ['angle', 'Angle', [-180, 180, 1], '°'],
    ['ring_angle', 'Ring angle', [-180, 180, 1], '°'],
  ],
  column: [ROW_SPACING],
  slots: [['slots', 'Slots']],
  rule: [['rule', 'Rule']],
};

function Diagram({ slots }: { slots: Offset[] }) {
  const [width, height, margin] = [340, 120, 16];
  const extent = (axis: 0 | 1) =>
    [Math.min(0, ...slots.map((slot) => slot[axis])), Math.max(0, ...slots.map((slot) => slot[axis]))] as const;
  const [[left, right], [back, front]] = [extent(0), extent(1)];
  const scale = Math.min((width - 2 * margin) / (right - left), (height - 2 * margin) / (front - back), 24);
  const place = ([x, y]: Offset) =>
    `translate(${width / 2 + (x - (left + right) / 2) * scale} ${height / 2 - (y - (back + front) / 2) * scale})`;
  return (
    <svg
      className="edit-diagram"
      viewBox={`0 0 ${width} ${height}`}
      role="img"
      aria-label="The leader, facing up, and the slots"
    >
      <text x={8} y={height - 8}>
        {snap(right - left, 0.1)} m × {snap(front - back, 0.1)} m
      </text>
      <path className="leader" d="M0-8L6 6 0 3-6 6z" transform={place([0, 0])} />
      {slots.map((slot, index) => (
        <circle key={index} r={Math.min(Math.max(0.4 * scale, 2), 7)} transform={place(slot)} />
      ))}
    </svg>
  );
}

function Formation({ formation, squad }: { formation: Item; squad?: Item }) {
  const slots = useSlots(formation, squad);
  const shapes = keysOf(useVocabulary(), 'formation').shape?.enum ?? [];
  const shape = shapeOf(formation);
  // A list of slots starts as those that the old shape gave, unless it has had a list before.
  const reshape = (next: string) =>
    asOneStep(() => {
      const [right = 0, forward = 0] = formation.get('offset').numbers() ?? [];
      formation.get('shape').set(next);
      if (shape === 'slots' || shape === 'rule') formation.get(shape).setAside();
      const isBack = (next === 'slots' || next === 'rule') && formation.get(next).bringBack();
      if (next === 'slots' && !isBack)
        formation.get('slots').set(slots.map(([x, y]) => [snap(x - right, 0.1), snap(y - forward, 0.1)]));
    });
  const addSlot = () => {
    const index = formation.get('slots').items().length;
    writeSlot(formation, slots, index, slots[index] ?? [0, Math.min(0, ...slots.map(([, forward]) => forward)) - 2]);
  };
  return (
    <section aria-label="Formation's settings">
      <Origin item={formation} />
      <Diagram slots={slots} />
      <Fault item={formation} alone />
      <div className="edit-field">
        <label>Shape</label>
        <Picker label="Shape" names={shapes} value={shape} onPick={reshape} />
      </div>
      <Fault item={formation.get('shape')} />
      <Fields
        item={formation}
        map="formation"
        rows={[...(SHAPE_ROWS[shape] ?? SPACING_ROWS), ['offset', 'Offset'], ['turn_with_leader', 'Turn with leader']]}
      />
      {shape === 'slots' && <button onClick={addSlot}>+ Add slot</button>}
    </section>
  );
}

export function Roster({ members }: { members: Item }) {
  const present = members.entries();
  const others = members.project.names('types').filter((type) => !present.some(({ key }) => key === type));
  return (
    <section aria-label="Roster">
      <div className="edit-heading">
        <h3>Roster</h3>
        <Menu
          label="Add type"
          choices={others.map((type) => ({ label: type, value: type }))}
          onPick={(type) => members.get(type).set(1)}
        />
      </div>
      {present.map((count) => (
        <Field key={count.key} item={count} label={count.key} slider={[0, 12, 1]} required>
          <IconButton icon="remove" label={`Remove ${count.key}`} onClick={count.remove} />
        </Field>
      ))}
    </section>
  );
}

const START_ROWS: Row[] = [
  ['at', 'Starts at'],
  ['facing', 'Facing', [0, 359, 1], '°'],
];

export function SquadInspector({ project }: { project: Project }) {
  const { squad, formation } = useSquad(project);
  const squads = project.list('squads').map((item) => item.get('name').text);
  const formations = project.names('formations');
  const use = (name: string) => {
    squad?.get('formation').set(name);
    pick({ formation: squad ? undefined : name });
  };
  const addFormation = () =>
    asOneStep(() => {
      const name = unusedName('ranks', formations);
      project.opened
        .get('formations')
        .get(name)
        .set({ shape: 'line', offset: [0, -2] });
      use(name);
    });
  return (
    <div className="scroll">
      <div className="edit-heading">
        <h3>Squad</h3>
        {squad && (
          <Picker
            label="Squad"
            names={squads}
            value={squad.get('name').text}
            onPick={(name) => pick({ squad: name, formation: undefined })}
          />
        )}
      </div>
      {!squad && <p className="edit-note">This scenario has no squads.</p>}
      {squad && !squad.get('leader').exists && <Fields item={squad} map="squad" rows={START_ROWS} />}
      {squad && <Roster members={squad.get('members')} />}
      <div className="edit-heading">
        <h3>Formation</h3>
        {formations.length > 0 && (
          <Picker
            label="Formation"
            names={formations}
            value={formation?.key ?? squad?.get('formation').text ?? ''}
            onPick={use}
          />
        )}
        <button onClick={addFormation}>+ Add formation</button>
      </div>
      {squad && <Fault item={squad.get('formation')} />}
      {squad && !squad.get('formation').exists && (
        <p className="edit-note">With none, it walks in rows of three behind its leader.</p>
      )}
      {formation && <Formation key={formation.key} formation={formation} squad={squad} />}
    </div>
  );
}

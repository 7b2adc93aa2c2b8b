import { moveSelection } from './agents/listing';
import { editMode } from './edit';
import { belongsToTarget, watchFocus } from './keyboard';
import { layers } from './layers';
import { changeFloor, fitMap } from './map/camera';
import { type Tab, getState, select, setState, toggleLayer } from './store';
import { changeSpeed, goLive, jumpTo, jumpToEvent, pause, play, step } from './transport';

interface Shortcut {
  /** As KeyboardEvent.key names them. */
  keys: string[];
  shown: string[];
  help: string;
  /** `which` is the index of the key that was pressed. */
  run(which: number, shift: boolean): void;
}

const tabs: Tab[] = ['tree', 'scores', 'links', 'boards', 'why'];
const wayOf = (which: number) => (which ? 1 : -1);

export const canEdit = () => editMode !== null && getState().status?.kind === 'scenario';

export const shortcuts: Shortcut[] = [
  {
    keys: [' '],
    shown: ['Space'],
    help: 'Play or pause; with Shift, play backwards',
    run: (_, shift) => (getState().playing ? pause() : play(shift ? -1 : 1)),
  },
  {
    keys: ['ArrowLeft', 'ArrowRight'],
    shown: ['←', '→'],
    help: 'One step; with Shift, one second',
    run: (which, shift) => (shift ? jumpTo(getState().time + wayOf(which)) : step(wayOf(which))),
  },
  { keys: ['p', 'n'], shown: ['P', 'N'], help: 'Previous or next event', run: (which) => jumpToEvent(wayOf(which)) },
  {
    keys: ['Home', 'End'],
    shown: ['Home', 'End'],
    help: 'To the start, or to the end, where it follows a live game',
    run: (which) => (which ? goLive() : jumpTo(0)),
  },
  { keys: ['[', ']'], shown: ['[', ']'], help: 'Slower or faster', run: (which) => changeSpeed(wayOf(which)) },
  {
    keys: ['ArrowUp', 'ArrowDown'],
    shown: ['↑', '↓'],
    help: 'Previous or next agent',
    run: (which) => moveSelection(wayOf(which)),
  },
  { keys: ['/'], shown: ['/'], help: 'Search the agents', run: () => document.getElementById('search')?.focus() },
  {
    keys: ['t', 's', 'l', 'b', 'w'],
    shown: ['T', 'S', 'L', 'B', 'W'],
    help: 'Tree, scores, links, boards, why not?',
    run: (which) => setState({ tab: tabs[which] ?? 'tree' }),
  },
  {
    keys: [...'1234567890'],
    shown: ['1', '…', '0'],
    help: 'Switch a layer',
    run: (which) => toggleLayer(layers[which]?.bits ?? 0),
  },
  {
    keys: ['f'],
    shown: ['F'],
    help: 'Follow the selected agent',
    run: () => setState(({ follow }) => ({ follow: !follow })),
  },
  {
    keys: ['v'],
    shown: ['V'],
    help: "The 3D view or the map; with Shift, through the selected agent's eyes",
    run: (_, shift) =>
      setState(({ solid, throughEyes }) =>
        shift ? { solid: true, throughEyes: !(solid && throughEyes) } : { solid: !solid },
      ),
  },
  { keys: ['z'], shown: ['Z'], help: 'Fit the whole level', run: fitMap },
  {
    keys: ['PageDown', 'PageUp'],
    shown: ['PgDn', 'PgUp'],
    help: 'Down or up a floor',
    run: (which) => changeFloor(wayOf(which)),
  },
  {
    keys: ['e'],
    shown: ['E'],
    help: 'Edit the scenario, or inspect it',
    run: () => canEdit() && setState(({ mode }) => ({ mode: mode === 'edit' ? 'inspect' : 'edit' })),
  },
  { keys: ['Escape'], shown: ['Esc'], help: 'Select nobody', run: () => select(null) },
  { keys: ['?'], shown: ['?'], help: 'This list', run: () => setState({ help: true }) },
];

export function listenForShortcuts() {
  watchFocus();
  window.addEventListener('keydown', (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.defaultPrevented || (modified && !event.getModifierState('AltGraph')) || belongsToTarget(event)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    // A list would take any other letter for the start of a name.
    if (shortcut || (key.length === 1 && event.target instanceof HTMLSelectElement)) event.preventDefault();
    shortcut?.run(shortcut.keys.indexOf(key), event.shiftKey);
  });
}

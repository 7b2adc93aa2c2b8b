// What the inspectors and the map's handles are about. It follows the selected agent until the user picks otherwise.
import { create } from 'zustand';
import { useStudio } from '../store';
import { keepThroughReload } from '../tab-storage';
import type { Item, Project } from './project';

export type EditTab = 'scene' | 'trees' | 'sensors' | 'utility' | 'squads' | 'text';

interface Picks {
  /** The address of an item; empty for none. */
  thing?: string;
  tree?: string;
  /** The id of an item in that tree. */
  row?: string;
  sensor?: string;
  emitter?: string;
  utility?: string;
  squad?: string;
  formation?: string;
}

interface Focus {
  tab: EditTab;
  picks: Picks;
  cone: number;
  /** The title of what a click on the map places or paints. */
  tool: string | null;
  /** The file in the text editor, and a place to show in it. */
  file: string | null;
  reveal: { offset: number } | null;
}

export const useFocus = create<Focus>(() => ({
  tab: 'sensors',
  picks: {},
  cone: 0,
  tool: null,
  file: null,
  reveal: null,
}));

keepThroughReload('focus', useFocus, (focus) => focus);

export const pick = (picks: Picks) => useFocus.setState((state) => ({ picks: { ...state.picks, ...picks } }));
export const showText = (file: string, offset = 0) => useFocus.setState({ tab: 'text', file, reveal: { offset } });

useStudio.subscribe(({ selected, roster, run }, old) => {
  if (run === old.run && roster[selected ?? -1]?.name !== old.roster[old.selected ?? -1]?.name)
    useFocus.setState({ picks: {} });
});

export const useSelected = () => useStudio(({ roster, selected }) => roster[selected ?? -1]);

/** Without a pick or a lead, the user's own definitions come before stock ones. */
const choose = (all: Item[], name: string | undefined, lead: string | undefined) =>
  all.find(({ key }) => key === name) ??
  all.find(({ key }) => key === lead) ??
  all.find(({ file }) => !file.stock) ??
  all[0];

export const sensorsOf = (project: Project, owner: Item | undefined) =>
  project
    .inherited(owner, 'sensors')
    ?.items()
    .map(({ text }) => text) ?? [];

export function useSensor(project: Project): Item | undefined {
  const name = useFocus(({ picks }) => picks.sensor);
  return choose(project.definitions('sensors'), name, sensorsOf(project, project.originOf(useSelected()))[0]);
}

export function useUtility(project: Project): Item | undefined {
  const name = useFocus(({ picks }) => picks.utility);
  const own = project.inherited(project.originOf(useSelected()), 'utility');
  if (name === undefined && own?.get('actions').exists) return own;
  return choose(project.definitions('utility'), name, own?.text);
}

export function useSquad(project: Project): { squad?: Item; formation?: Item } {
  const picks = useFocus((state) => state.picks);
  const own = useStudio(({ frame, selected }) => frame?.bodies.find(({ agent }) => agent === selected)?.squad);
  const squads = project.list('squads');
  const named = (name?: string) => squads.find((squad) => squad.get('name').text === name);
  const squad = named(picks.squad) ?? named(own) ?? squads[0];
  const formation = picks.formation ?? (squad ? squad.get('formation').text : project.names('formations')[0]);
  return { squad, formation: project.definition('formations', formation ?? '') };
}

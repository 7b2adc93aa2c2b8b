import { useAnswer } from '../hooks';
import type { Absence, Details, Score } from '../inspector/answers';
import { useStudio } from '../store';
import { useSelected } from './focus';
import type { Item } from './project';

/** How the selected agent scores a set's actions at the playhead, each for its running or best target. */
export function useScores(set: Item): (action: Item) => Score | undefined {
  const agent = useStudio((state) => state.selected);
  const time = useStudio((state) => state.frame?.time);
  const own = set.project.inherited(set.project.originOf(useSelected()), 'utility');
  // An agent with a tree may run any set, and then the names of the actions decide.
  const mayRun = !own || own.text === set.key || own.id === set.id;
  const asks = mayRun && agent !== null && time !== undefined;
  const answer = useAnswer<Details | Absence>('agent', asks ? { agent, t: time } : null);
  const scores = asks && answer?.agent === agent && 'why' in answer ? answer.why.scores : [];
  const ranked = scores.toSorted((a, b) => Number(b.running) - Number(a.running) || b.score - a.score);
  return (action) => ranked.find((score) => score.action === action.get('name').text);
}

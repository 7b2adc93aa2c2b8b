import { useAnswer } from '../../hooks';
import type { Absence, Details, Tree } from '../../inspector/answers';
import { useStudio } from '../../store';
import type { Row } from './rows';

/** The rows that the selected agent runs at the playhead. The run's nodes are matched to rows by their place in the text. */
export function useRunning(rows: Row[]): Set<Row> {
  const agent = useStudio((state) => state.selected);
  const t = useStudio((state) => state.frame?.time ?? 0);
  const answer = useAnswer<Details | Absence>('agent', agent === null ? null : { agent, t });
  const details = answer?.agent === agent && 'why' in answer && answer.tree >= 0 ? answer : null;
  const query = details && { tree: details.tree, t: details.why.state_t };
  const tree = useAnswer<Tree>('tree', query, `${details?.tree} ${details?.revision}`);
  const file = rows[0]?.item.file;
  const running = new Set<Row>();
  if (!file || !details || tree?.tree !== details.tree) return running;
  const offsets = new Set(
    details.active.flatMap(({ node, cooling }) => {
      const found = tree.nodes[node];
      return !cooling && found?.file === file.path ? file.parsed.offsetOf(found.line, found.column) : [];
    }),
  );
  for (const row of rows) {
    // Only the children of a running row can run, so most rows need not be looked up.
    const owner = row.parent?.role === 'node' ? row.parent : row.parent?.parent;
    if (row.role !== 'node' || (owner && !running.has(owner)) || !offsets.has(row.item.offset ?? -1)) continue;
    running.add(row);
    if (row.parent) running.add(row.parent);
  }
  return running;
}

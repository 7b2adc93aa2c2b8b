// Texts are edited with plain line ends and no byte-order mark, and get their own back when they are saved.

const MARK = '\ufeff';

export const plainText = (saved: string) => saved.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');

/** A line that is still there keeps its own end, and a new or changed one ends as most do. */
export function asSaved(text: string, saved: string): string {
  const ends = new Map<string, string[]>();
  const counts = new Map([['\n', 0]]);
  const parts = saved.replace(/^\ufeff/, '').split(/(\r\n?|\n)/);
  for (let i = parts.length - 3; i >= 0; i -= 2) {
    const [line = '', end = ''] = parts.slice(i, i + 2);
    if (!ends.get(line)?.push(end)) ends.set(line, [end]);
    counts.set(end, (counts.get(end) ?? 0) + 1);
  }
  const [usual] = [...counts].reduce((most, other) => (other[1] > most[1] ? other : most));
  const lines = text.split('\n');
  const ended = lines.map((line, i) => (i < lines.length - 1 ? line + (ends.get(line)?.pop() ?? usual) : line));
  return (saved.startsWith(MARK) ? MARK : '') + ended.join('');
}

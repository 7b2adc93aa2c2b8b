// Spreads a list or a map that has outgrown its line over several, as a person would.
import { type Node, isSeq } from 'yaml';
import { liftClip, pasteClip } from './yaml-clip';
import { contextOf } from './yaml-edit';
import { type Path, isCollection, parse, startOf } from './yaml-read';

const LONGEST_LINE = 120;

/** Writes one `[..]` or `{..}` as a block. Its items keep their spelling. */
function unfold(text: string, path: Path, always: boolean): string {
  const file = parse(text);
  const { node, parent } = file.find(path) ?? {};
  if (!isCollection(node) || !node.flow || !node.items.length || contextOf(file, parent) !== 'block') return text;
  const [start, end] = [startOf(node), file.endOf(node)];
  const isOneLine = end <= file.lineEnd(start);
  if (!isOneLine || (!always && file.columnOf(end) <= LONGEST_LINE)) return text;
  const lines = node.items.map((_, index) => text.slice(file.itemStart(node, index), file.itemEnd(node, index)));
  const [lifted, clip] = liftClip(text, path);
  if (!clip) return text;
  const block = lines.map((line) => (isSeq(node) ? `- ${line}` : line)).join('\n');
  const unfolded = pasteClip(lifted, path, { ...clip, text: block, isBlock: true });
  // Brackets allow a few spellings that a block does not, such as a key with no colon.
  const again = parse(unfolded);
  const value = again.value !== undefined && again.valueAt(again.find(path)?.node as Node);
  return JSON.stringify(value) === JSON.stringify(clip.value) ? unfolded : text;
}

const unfoldAlong = (text: string, path: Path, always: boolean) =>
  path.reduce((sofar: string, _, depth) => unfold(sofar, path.slice(0, depth + 1), always), text);

/** Unfolds what holds the value at `path`, from the outside in, until its line is short enough. */
export const fitLines = (text: string, path: Path) => unfoldAlong(text, path, false);

/** Unfolds all that holds the value at `path`, so that a block can stand there. */
export const makeRoomForBlock = (text: string, path: Path) => unfoldAlong(text, path.slice(0, -1), true);

// Cuts, copies and pastes a value as it was written, with its layout and its comments.
import { Document, type Node, isScalar, visit } from 'yaml';
import { commentsIn, missingFrom, restoreComments } from './yaml-comments';
import { type Splice, apply, contextOf, dropLines, removeValue, setValue, spanOf } from './yaml-edit';
import { type Parsed, type Path, type Spot, isBarePair, isCollection, isEmpty, parse, startOf } from './yaml-read';
import { ONE_LINE, type Value, indented, writeInline } from './yaml-write';

export interface Clip {
  value: Value;
  /** As written. Its later lines are indented as if it began in the first column. */
  text: string;
  /** Whether `text` needs lines of its own. */
  isBlock: boolean;
  /** On one line, and fit to stand within brackets. */
  flow: string;
  /** The comments on the lines above it, and the one after it with its spaces. */
  above: string[];
  beside: string;
}

function onOneLine(node: Node): string {
  const document = new Document(null, { schema: 'failsafe' });
  const copy = node.clone() as Node;
  visit(copy, {
    Node(_, part) {
      Object.assign(part, { comment: null, commentBefore: null, spaceBefore: false });
      if (!isScalar(part)) return;
      if (part.value === '' && part.type === 'PLAIN') part.value = 'null';
      if (String(part.value).includes('\n') || part.type?.startsWith('BLOCK')) part.type = 'QUOTE_DOUBLE';
    },
  });
  document.contents = document.createNode([]);
  document.add(copy);
  return document
    .toString({ ...ONE_LINE, verifyAliasOrder: false })
    .trim()
    .slice(1, -1);
}

function commentsAbove(file: Parsed, { parent, index }: Spot): [from: number, to: number] {
  return parent ? [spanOf(file, parent, index)[0], file.itemStart(parent, index)] : [0, 0];
}

const startOfClip = (file: Parsed, node: Node) =>
  isCollection(node) && !node.flow ? spanOf(file, node, 0)[0] : startOf(node);

export function copyClip(text: string, path: Path): Clip | undefined {
  const file = parse(text);
  const spot = file.find(path);
  if (!spot?.node || isEmpty(spot.node)) return undefined;
  const { node } = spot;
  const isBlock = isCollection(node) && !node.flow;
  const [start, end] = [startOfClip(file, node), file.endOf(node)];
  const flow = onOneLine(node);
  const written = text.slice(start, end);
  const margins = isBlock
    ? [file.columnOf(start)]
    : [...written.matchAll(/\n( *)\S/g)].map(([, gap = '']) => gap.length - 2);
  const dedented = written.replace(new RegExp(`\n {0,${Math.max(Math.min(...margins, 999), 0)}}`, 'g'), '\n');
  const isPortable = isCollection(node) ? !isBarePair(node) : !written.includes('\n');
  return {
    value: file.valueAt(node),
    text: isPortable ? dedented : flow,
    isBlock,
    flow,
    above: text.slice(...commentsAbove(file, spot)).match(/#.*/g) ?? [],
    // Within brackets, one that follows is of the whole line.
    beside: spot.parent?.flow ? '' : (/^\s+#.*/.exec(text.slice(end, file.lineEnd(end)))?.[0] ?? ''),
  };
}

export const commentsOf = ({ above, text, beside }: Clip) => [...above, ...commentsIn(text + beside)];

/** Stands in the text for a value that is on its way. */
export const PLACEHOLDER = 'pasted_here';

/** Takes the value out with its comments, and leaves PLACEHOLDER. Those above its key or its dash go only if asked. */
export function liftClip(text: string, path: Path, withAbove = false): [string, Clip | undefined] {
  const file = parse(text);
  const spot = file.find(path);
  const clip = copyClip(text, path);
  if (!spot?.node || !clip) return [text, undefined];
  const { node, entry, parent } = spot;
  const [start, end] = [startOfClip(file, node), file.endOf(node) + clip.beside.length];
  const word = writeInline(PLACEHOLDER, contextOf(file, parent));
  const slot = entry && clip.isBlock ? file.valueSlot(entry) : null;
  const splices: Splice[] =
    slot === null ? [[start, end, word]] : [[slot, slot, ` ${word}`], dropLines(file, start, end)];
  if (!withAbove) return [apply(file, splices), { ...clip, above: [] }];
  return [apply(file, [...splices, [...commentsAbove(file, spot), '']]), clip];
}

/** Removes the value with all the comments that copyClip takes. */
export const cutClip = (text: string, path: Path) => removeValue(liftClip(text, path, true)[0], path);

export const clipOf = (value: Value): Clip => ({
  value,
  text: writeInline(value, 'block'),
  isBlock: false,
  flow: writeInline(value, 'flow'),
  above: [],
  beside: '',
});

/** Replaces what is at `path`, or adds it. Within brackets a block goes on one line, and its comments above that. */
export function pasteClip(text: string, path: Path, clip: Clip): string {
  const pasted = place(text, path, clip);
  const added = missingFrom(commentsIn(text), commentsIn(pasted));
  return restoreComments(text, pasted, missingFrom(added, commentsOf(clip)));
}

function place(text: string, path: Path, clip: Clip): string {
  const file = parse(setValue(text, path, PLACEHOLDER));
  const { node, parent, entry, index } = file.find(path) ?? {};
  if (!node || !parent || index === undefined) return text;
  const [start, end] = [startOf(node), file.endOf(node)];
  const context = contextOf(file, parent);
  if (context !== 'block')
    return apply(file, [[start, end, context === 'json' ? writeInline(clip.value, context) : clip.flow]]);

  const item = file.itemStart(parent, index);
  const column = file.columnOf(item);
  const own = file.text.slice(end, file.lineEnd(end));
  const above = file.opensLine(item) ? clip.above.map((comment) => `${comment}\n${' '.repeat(column)}`).join('') : '';
  // Only a comment that is on a line of its own can follow a block scalar, so one that was here goes before the block.
  const body = !clip.isBlock
    ? indented(clip.text, column) + (own || clip.beside)
    : entry || own
      ? own + indented(`\n${clip.text}${clip.beside}`, column + 2)
      : indented(clip.text + clip.beside, file.columnOf(start));
  const lead = file.text.slice(item, start);
  return apply(file, [[item, file.lineEnd(end), above + (/^\s/.test(body) ? lead.trimEnd() : lead) + body]]);
}

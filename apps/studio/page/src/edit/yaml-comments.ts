// Keeps the comments that an edit would otherwise take with the text that it replaces.
import { CST, Lexer } from 'yaml';
import { parse } from './yaml-read';

export function commentsIn(text: string): string[] {
  if (!text.includes('#')) return [];
  const tokens = [...new Lexer().lex(text)];
  // A row of a grid starts with '#' too, but comes after the lexer's mark for a scalar.
  const comments = tokens.filter((token, index) => token.startsWith('#') && tokens[index - 1] !== CST.SCALAR);
  return comments.map((comment) => comment.trimEnd());
}

/** The items of `all` that `others` lacks, counting repeats. */
export function missingFrom(others: string[], all: string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of others) counts.set(item, (counts.get(item) ?? 0) + 1);
  return all.filter((item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left <= 0;
  });
}

/** Puts back the comments that `edited` has lost, but for those `taken`, where the two texts start to differ. */
export function keepComments(original: string, edited: string, taken: string[] = []): string {
  return restoreComments(original, edited, missingFrom([...commentsIn(edited), ...taken], commentsIn(original)));
}

export function restoreComments(original: string, edited: string, lost: string[]): string {
  if (!lost.length) return edited;
  const file = parse(edited);
  let differs = 0;
  while (differs < edited.length && edited[differs] === original[differs]) differs++;
  // A line within a scalar cannot take a comment, so go up until the value is unharmed.
  for (let at = file.lineStart(differs); ; at = file.lineStart(at - 1)) {
    const margin = /^ */.exec(edited.slice(at))?.[0];
    const text = edited.slice(0, at) + lost.map((comment) => `${margin}${comment}\n`).join('') + edited.slice(at);
    if (!at || JSON.stringify(parse(text).value) === JSON.stringify(file.value)) return text;
  }
}

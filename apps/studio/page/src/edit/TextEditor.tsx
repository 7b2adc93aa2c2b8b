// The YAML itself. It shares the inspectors' history, so CodeMirror keeps none of its own.
import {
  type CompletionContext,
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  completionKeymap,
  completionStatus,
} from '@codemirror/autocomplete';
import { defaultKeymap, indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { Annotation, EditorState } from '@codemirror/state';
import {
  EditorView,
  type KeyBinding,
  type ViewUpdate,
  highlightActiveLine,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useRef } from 'react';
import type { Problem } from '../api';
import { baseName } from '../format';
import { useStudio } from '../store';
import { completeAt } from './completion';
import { Menu, Picker } from './fields';
import { showText, useFocus } from './focus';
import { Project } from './project';
import { beginGesture, change, endGesture, textOf, useSession } from './session';
import { parse } from './yaml-read';

/** Typing with no pause this long is undone as one step. */
const PAUSE_MS = 700;
const fromOutside = Annotation.define<boolean>();

const colors = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), color: '#8fc1ff' },
  { tag: tags.string, color: '#b5d99c' },
  { tag: tags.comment, color: '#7d889b', fontStyle: 'italic' },
  { tag: [tags.punctuation, tags.separator, tags.bracket], color: '#909bad' },
  { tag: tags.labelName, color: '#e3b778' },
]);

function complete({ state, pos, explicit }: CompletionContext) {
  const { vocabulary, layers, drafts } = useSession.getState();
  if (!vocabulary || !(explicit || /[\p{L}\p{N}_.]/u.test(state.sliceDoc(pos - 1, pos)))) return null;
  return completeAt(state.doc.toString(), pos, vocabulary, lastWhole(new Project(layers, drafts)));
}

let whole: Project | undefined;

/** A text that is half typed is often not YAML, and then the names come from the last one that was. */
function lastWhole(project: Project): Project {
  if (!project.broken) whole = project;
  return whole ?? project;
}

/** Tab takes a completion. So does Enter, but only from a list that the user has asked for or moved through. */
function completionKeys(): KeyBinding[] {
  let isWanted = false;
  const noting = ({ run, ...binding }: KeyBinding): KeyBinding => ({
    ...binding,
    run: (view) => (isWanted = run?.(view) ?? false),
  });
  const accept = (view: EditorView) => isWanted && acceptCompletion(view);
  const forget = ({ state }: EditorView) => {
    isWanted &&= completionStatus(state) !== null;
    return false;
  };
  return [
    { key: 'Tab', run: acceptCompletion },
    ...completionKeymap.map((binding) => (binding.key === 'Enter' ? { ...binding, run: accept } : noting(binding))),
    { any: forget },
  ];
}

function createView(parent: HTMLElement, path: string, readOnly: boolean): EditorView {
  let lastTyped = 0;
  const onUpdate = ({ docChanged, transactions, state }: ViewUpdate) => {
    if (!docChanged || transactions.some((transaction) => transaction.annotation(fromOutside))) return;
    if (Date.now() - lastTyped > PAUSE_MS) endGesture();
    lastTyped = Date.now();
    beginGesture(path);
    change(path, state.doc.toString());
  };
  return new EditorView({
    parent,
    doc: textOf(path),
    extensions: [
      lintGutter(),
      lineNumbers(),
      highlightActiveLine(),
      yaml(),
      syntaxHighlighting(colors),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
      keymap.of([...completionKeys(), ...closeBracketsKeymap, ...defaultKeymap, indentWithTab]),
      EditorState.readOnly.of(readOnly),
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ 'aria-label': 'YAML text' }),
      EditorView.updateListener.of(onUpdate),
      EditorView.domEventHandlers({ blur: endGesture }),
    ],
  });
}

/** Replaces only what differs, and puts the caret there. */
function follow(view: EditorView, text: string) {
  const old = view.state.doc.toString();
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (tail < shorter - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  view.dispatch({
    changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
    selection: { anchor: text.length - tail },
    annotations: fromOutside.of(true),
    scrollIntoView: true,
  });
}

function diagnosticOf(text: string, { line, column, message }: Problem, severity: Diagnostic['severity']): Diagnostic {
  const from = parse(text).offsetOf(line, column);
  const length = /^[^\s,:\]}]+/.exec(text.slice(from, from + 200))?.[0].length ?? 0;
  return { from, to: from + length, severity, message };
}

export function TextEditor({ project }: { project: Project }) {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const picked = useFocus((state) => state.file);
  const reveal = useFocus((state) => state.reveal);
  const problems = useStudio((state) => state.status?.problems);
  const warnings = useStudio((state) => state.status?.warnings);
  const { path, stock, unreadable, parsed } = project.files.find((file) => file.path === picked) ?? project.opened.file;

  useEffect(() => {
    if (!holder.current) return;
    const created = (view.current = createView(holder.current, path, stock || unreadable));
    return () => created.destroy();
  }, [path, stock, unreadable]);
  useEffect(() => {
    lastWhole(project);
    if (view.current) follow(view.current, textOf(path));
  }, [project, path]);
  useEffect(() => {
    const marks = (all: Problem[] | undefined, severity: Diagnostic['severity']) =>
      all?.filter(({ file }) => file === path).map((problem) => diagnosticOf(textOf(path), problem, severity)) ?? [];
    view.current?.dispatch(
      setDiagnostics(view.current.state, [...marks(problems, 'error'), ...marks(warnings, 'warning')]),
    );
  }, [problems, warnings, path]);
  // The list of problems takes its room from the editor, and may cover the line being typed.
  const listed = problems?.map(({ text }) => text).join();
  useEffect(() => {
    if (view.current?.hasFocus) view.current.dispatch({ scrollIntoView: true });
  }, [listed]);
  useEffect(() => {
    if (!reveal || !view.current) return;
    const anchor = Math.min(reveal.offset, view.current.state.doc.length);
    view.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    view.current.focus();
    useFocus.setState({ reveal: null });
  }, [reveal]);

  const copyable = ['sensors', 'trees', 'utility', 'types', 'boards', 'formations', 'duties', 'cover'].flatMap(
    (group) =>
      project
        .definitions(group)
        .filter(({ file }) => file.stock)
        .map((item) => ({ label: item.key, value: item, group })),
  );
  const opened = project.opened.file;
  const shortened = (file: string) =>
    file.startsWith(opened.path.slice(0, -baseName(opened.path).length))
      ? file.slice(opened.path.length - baseName(opened.path).length)
      : file;
  const names = project.files.map((file) => shortened(file.path));
  return (
    <div className="edit-text">
      <div className="edit-heading">
        <Picker
          label="File"
          names={names.toReversed()}
          value={shortened(path)}
          onPick={(name) => showText(project.files[names.indexOf(name)]?.path ?? path)}
        />
        {stock && <span className="dim">read-only</span>}
        {!opened.stock && (
          <Menu
            label="Copy from stock"
            choices={copyable}
            onPick={(item) => {
              item.adopt();
              showText(opened.path, parse(textOf(opened.path)).find(item.path)?.entry?.key.range?.[0]);
            }}
          />
        )}
      </div>
      <div ref={holder} className="edit-code" />
      {!!problems?.length && (
        <ul className="edit-problems" aria-label="Problems">
          {problems.map(({ file, line, column, message }, index) => (
            <li key={index}>
              <button
                className="link"
                onClick={() =>
                  file && showText(file, (file === path ? parsed : parse(textOf(file))).offsetOf(line, column))
                }
              >
                {file && (
                  <span className="dim">
                    {file === path ? '' : `${baseName(file)} `}
                    {line}:{column}
                  </span>
                )}{' '}
                {message}
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

// The controls of the inspectors. Each takes its range, default and help from the schema, and its fault from the loader.
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { baseName } from '../format';
import { isReachedByKeyboard } from '../keyboard';
import { useStudio } from '../store';
import { completeExpression } from './completion';
import { showText } from './focus';
import type { Item } from './project';
import { useSaving } from './saving';
import { beginGesture, endGesture, rewindGesture, useSession } from './session';
import { type Choice, type Schema, type Vocabulary, keysOf, namesIn } from './vocabulary';
import { parse } from './yaml-read';
import { type Value, writeInline } from './yaml-write';

const NO_VOCABULARY: Vocabulary = { schema: {}, manifest: {} };
export const useVocabulary = () => useSession((state) => state.vocabulary) ?? NO_VOCABULARY;

export const titled = (key: string) => key.charAt(0).toUpperCase() + key.slice(1).replaceAll('_', ' ');

export function useProblem(item: Item, alone = false): string | undefined {
  return item.problem(useStudio((state) => state.status?.problems) ?? [], alone);
}

export function Fault({ item, alone }: { item: Item; alone?: boolean }) {
  const problem = useProblem(item, alone);
  return problem ? (
    <p className="edit-fault" role="alert">
      {problem}
    </p>
  ) : null;
}

function typedValue(text: string): Value {
  const list = text.startsWith('[') ? parse(text).value : undefined;
  return Array.isArray(list) ? list : text;
}

/** While a box holds a change that its file does not, a save finishes that first. */
function useUnfinished(isUnfinished: boolean, finish: () => void) {
  useEffect(() => {
    if (!isUnfinished) return;
    useSaving.setState({ finishTyping: finish });
    return () => useSaving.setState({ finishTyping: null });
  });
}

interface InputProps {
  item: Item;
  id?: string;
  label?: string;
  placeholder?: string;
  /** Says what to offer as it is typed: the words of expressions, or its examples. */
  schema?: Schema;
  /** What emptying it does; by default the key is removed. */
  clear?: () => void;
}

/** Each keystroke is an edit, so that a wrong value is judged by the loader. An empty box counts once it is left. */
export function Input({ item, id, label, placeholder, schema, clear = item.remove }: InputProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const problem = useProblem(item);
  const meant = typed?.trim() ? typedValue(typed.trim()) : null;
  const isCurrent =
    typed !== null &&
    (meant === null || (typeof meant === 'string' ? meant : writeInline(meant, 'flow')) === item.text);
  const finish = () => {
    if (typed?.trim() === '' && item.exists) clear();
    setTyped(null);
    endGesture();
  };
  useUnfinished(typed?.trim() === '' && item.exists, finish);
  // Each keystroke edits the file as it was before the first, so that a half-typed list costs no layout or comment.
  const untouched = useRef(item);
  const type = (value: string) => {
    setTyped(value);
    beginGesture(item.id);
    if (!rewindGesture()) untouched.current = item;
    if (value.trim()) untouched.current.set(typedValue(value.trim()));
  };
  const vocabulary = useVocabulary();
  const listId = useId();
  const [hasFocus, setFocus] = useState(false);
  const offers = !hasFocus
    ? []
    : schema?.$ref?.endsWith('/expression')
      ? completeExpression(typed ?? item.text, vocabulary, item.project).map(({ label }) => label)
      : (schema?.examples ?? []);
  return (
    <>
      <input
        id={id}
        list={offers.length ? listId : undefined}
        aria-label={label}
        aria-invalid={problem !== undefined}
        value={isCurrent ? typed : item.text}
        placeholder={placeholder}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => type(target.value)}
        onFocus={() => setFocus(true)}
        onBlur={() => {
          setFocus(false);
          finish();
        }}
        onKeyDown={({ key }) => key === 'Enter' && finish()}
      />
      <datalist id={listId}>
        {[...new Set(offers)].map((offer) => (
          <option key={offer} value={offer} />
        ))}
      </datalist>
    </>
  );
}

/** Unlike other boxes it acts only on Enter or when it is left, since every use of the name changes with it. */
export function NameBox({ label, name, onRename }: { label: string; name: string; onRename(name: string): void }) {
  const id = useId();
  const [typed, setTyped] = useState<string | null>(null);
  const isChanged = typed !== null && typed.trim() !== name;
  const finish = () => {
    setTyped(null);
    if (isChanged) onRename(typed.trim());
  };
  useUnfinished(isChanged, finish);
  return (
    <div className="edit-field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        value={typed ?? name}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => setTyped(target.value)}
        onBlur={finish}
        onKeyDown={({ key }) => (key === 'Enter' ? finish() : key === 'Escape' && setTyped(null))}
      />
    </div>
  );
}

export type Slider = [low: number, high: number, step: number];

function Range({ item, label, usual, slider }: { item: Item; label: string; usual: number; slider: Slider }) {
  return (
    <input
      type="range"
      aria-label={`${label} slider`}
      tabIndex={-1}
      min={slider[0]}
      max={slider[1]}
      step={slider[2]}
      value={item.number(usual)}
      onChange={({ target }) => {
        beginGesture(item.id);
        item.set(Number(target.value));
      }}
      onPointerUp={endGesture}
      onBlur={endGesture}
    />
  );
}

/** `#rrggbbaa`, from any of the forms that the loader takes. */
export function fullColor(text: string): string {
  const digits = text.replace('#', '');
  const long = digits.length <= 4 ? digits.replace(/./g, '$&$&') : digits;
  return /^[\da-f]{6}([\da-f]{2})?$/i.test(long) ? `#${long.padEnd(8, 'f').toLowerCase()}` : '#808080ff';
}

function Color({ item, usual }: { item: Item; usual: string }) {
  const color = fullColor(item.text || usual);
  const set = (value: string) => {
    beginGesture(item.id);
    item.set(value);
  };
  return (
    <>
      <input
        type="color"
        aria-label="Hue"
        value={color.slice(0, 7)}
        onChange={({ target }) => set(target.value + color.slice(7))}
        onBlur={endGesture}
      />
      <input
        type="range"
        aria-label="Opacity"
        title="Opacity"
        max={255}
        value={parseInt(color.slice(7), 16)}
        onChange={({ target }) => set(color.slice(0, 7) + Number(target.value).toString(16).padStart(2, '0'))}
        onPointerUp={endGesture}
        onBlur={endGesture}
      />
    </>
  );
}

function Select({
  item,
  id,
  words,
  usual,
  optional,
}: {
  item: Item;
  id: string;
  words: string[];
  usual: string;
  optional: boolean;
}) {
  const value =
    words.find((word) => word === item.text) ?? words.find((word) => word === item.word) ?? (item.text || usual);
  return (
    <select
      id={id}
      value={value}
      aria-invalid={useProblem(item) !== undefined}
      onChange={({ target }) => (target.value ? item.set(target.value) : item.remove())}
    >
      {optional && <option value="">{words.length ? 'none' : 'none declared'}</option>}
      {[...new Set(value ? [...words, value] : words)].map((word) => (
        <option key={word}>{word}</option>
      ))}
    </select>
  );
}

export const isOn = (item: Item, usual: boolean) =>
  item.exists ? ['true', 'yes', 'on', '1'].includes(item.word) : usual;

interface FieldProps {
  item: Item;
  label: string;
  schema?: Schema;
  unit?: string;
  slider?: Slider;
  required?: boolean;
  clear?: () => void;
  children?: ReactNode;
}

export function Field({ item, label, schema = {}, unit, slider, required, clear, children }: FieldProps) {
  const id = useId();
  const vocabulary = useVocabulary();
  const usual = schema.default === undefined ? '' : writeInline(schema.default, 'block').replaceAll('"', '');
  const words = schema.enum ?? (schema['x-names'] ? namesIn(vocabulary, item.project, schema['x-names']) : null);
  const isColor = item.key === 'color';
  let control = (
    <Input
      item={item}
      id={id}
      schema={schema}
      placeholder={usual}
      clear={clear ?? (required ? () => undefined : undefined)}
    />
  );
  if (words)
    control = (
      <Select item={item} id={id} words={words} usual={usual} optional={!usual && !(required && item.exists)} />
    );
  if (schema.type === 'boolean')
    control = (
      <input
        id={id}
        type="checkbox"
        checked={isOn(item, usual === 'true')}
        onChange={({ target }) => item.set(target.checked)}
      />
    );
  return (
    <>
      <div
        className={`edit-field${slider ? ' has-slider' : ''}${isColor ? ' has-color' : ''}`}
        title={schema.description}
      >
        <label htmlFor={id}>{label}</label>
        {slider && <Range item={item} label={label} usual={Number(usual)} slider={slider} />}
        {isColor && <Color item={item} usual={usual} />}
        {control}
        {slider && <span className="edit-unit">{unit}</span>}
        {children}
      </div>
      <Fault item={item} />
    </>
  );
}

export type Row = [key: string, label: string, slider?: Slider, unit?: string];

/** Some keys of `item`, which is a map of the kind `map`. */
export function Fields({ item, map, rows }: { item: Item; map: string; rows: Row[] }) {
  const vocabulary = useVocabulary();
  const required = vocabulary.schema.definitions?.[map]?.required ?? [];
  return rows.map(([key, label, slider, unit]) => (
    <Field
      key={key}
      item={item.get(key)}
      schema={keysOf(vocabulary, map)[key]}
      required={required.includes(key)}
      {...{ label, slider, unit }}
    />
  ));
}

interface MenuProps<T> {
  label: string;
  choices: Choice<T>[];
  onPick: (value: T, label: string) => void;
  /** Only its arrow shows. */
  narrow?: boolean;
  /** What it shows, if not a plus and its label. */
  face?: string;
}

/** A list that acts when something is picked from it, and holds no value. */
export function Menu<T>({ label, choices, onPick, narrow, face }: MenuProps<T>) {
  const groups = [...new Set(choices.map(({ group }) => group))].sort().reverse();
  const options = (group?: string) =>
    choices.map(
      (choice, index) =>
        choice.group === group && (
          <option key={index} value={index} title={choice.hint}>
            {choice.label}
          </option>
        ),
    );
  return (
    <select
      className={narrow ? 'edit-menu narrow' : 'edit-menu'}
      aria-label={label}
      title={label}
      value=""
      disabled={!choices.length}
      onKeyDown={(event) => {
        // These keys would pick from the closed list, unseen.
        if (!isReachedByKeyboard() || !/^(Arrow|Page|Home|End)/.test(event.key)) return;
        event.preventDefault();
        event.currentTarget.showPicker();
      }}
      onChange={({ target }) => {
        const choice = choices[Number(target.value)];
        if (choice) onPick(choice.value, choice.label);
      }}
    >
      <option value="" hidden>
        {narrow ? '' : (face ?? `+ ${label}`)}
      </option>
      {groups.map((group) =>
        group ? (
          <optgroup key={group} label={group}>
            {options(group)}
          </optgroup>
        ) : (
          options()
        ),
      )}
    </select>
  );
}

export function Picker({
  label,
  names,
  value,
  onPick,
}: {
  label: string;
  names: string[];
  value: string;
  onPick: (name: string) => void;
}) {
  return (
    <select className="edit-picker" aria-label={label} value={value} onChange={({ target }) => onPick(target.value)}>
      {[...new Set([...names, value])].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

const ICONS = {
  up: 'M4 10l4-4 4 4',
  down: 'M4 6l4 4 4-4',
  right: 'M6 4l4 4-4 4',
  remove: 'M4.5 4.5l7 7m0-7l-7 7',
  undo: 'M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7',
  redo: 'M10 3l3 3-3 3m3-3H6.5a3.5 3.5 0 000 7H9',
};

export const Icon = ({ name }: { name: keyof typeof ICONS }) => (
  <svg className="edit-icon" viewBox="0 0 16 16" aria-hidden>
    <path d={ICONS[name]} />
  </svg>
);

export function IconButton({
  icon,
  label,
  disabled,
  onClick,
}: {
  icon: keyof typeof ICONS;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}) {
  return (
    <button className="edit-icon-button" aria-label={label} title={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

/** Moves and removes one item of a list. `keepOne` is for a list that may not be empty. */
export function ListButtons({
  list,
  index,
  what,
  keepOne,
  onMove,
}: {
  list: Item;
  index: number;
  what: string;
  keepOne?: boolean;
  onMove?: (to: number) => void;
}) {
  const items = list.items();
  const move = (to: number) => () => {
    list.swap(index, to);
    onMove?.(to);
  };
  return (
    <span className="edit-buttons">
      {items.length > 1 && (
        <IconButton icon="up" label={`Move ${what} up`} disabled={!index} onClick={move(index - 1)} />
      )}
      {items.length > 1 && (
        <IconButton
          icon="down"
          label={`Move ${what} down`}
          disabled={index === items.length - 1}
          onClick={move(index + 1)}
        />
      )}
      <IconButton
        icon="remove"
        label={`Remove ${what}`}
        disabled={keepOne && items.length === 1}
        onClick={() => items[index]?.remove()}
      />
    </span>
  );
}

interface CardProps {
  item: Item;
  name: string;
  summary: ReactNode;
  open: boolean;
  onToggle: () => void;
  buttons: ReactNode;
  children: ReactNode;
}

export function Card({ item, name, summary, open, onToggle, buttons, children }: CardProps) {
  const faulty = useProblem(item) !== undefined;
  return (
    <section className={`edit-card${open ? ' open' : ''}${faulty ? ' faulty' : ''}`} aria-label={name}>
      <header>
        <button className="edit-toggle" aria-expanded={open} onClick={onToggle}>
          <Icon name={open ? 'down' : 'right'} />
          {summary}
        </button>
        {buttons}
      </header>
      {open && (
        <div className="edit-card-body">
          <Fault item={item} alone />
          {children}
        </div>
      )}
    </section>
  );
}

/** Says which file a definition is in, and offers to copy a stock one. */
export function Origin({ item }: { item: Item }) {
  const { file, project } = item;
  const opened = project.opened.file;
  return (
    <p className="edit-origin">
      <span className="ellipsis">
        In{' '}
        <button className="link" title="Show its text" onClick={() => showText(file.path, item.offset)}>
          {baseName(file.path)}
        </button>
      </span>
      {file.stock && !opened.stock && (
        <button className="link" title="Changing any of its values also copies it" onClick={item.adopt}>
          Copy into {baseName(opened.path)}
        </button>
      )}
    </p>
  );
}

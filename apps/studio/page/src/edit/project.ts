// The open files as one document, whose parts can be read and changed where they are written.
import { useMemo } from 'react';
import { create } from 'zustand';
import type { Problem } from '../api';
import { keepThroughReload } from '../tab-storage';
import { type Layer, change, fail, plainText, textOf, useSession } from './session';
import { type Clip, commentsOf, copyClip, cutClip, pasteClip } from './yaml-clip';
import { keepComments } from './yaml-comments';
import {
  appendItem,
  copyDefinition,
  insertItem,
  removeValue,
  renameKey,
  setValue,
  swapItems,
  wrapInList,
} from './yaml-edit';
import { type Parsed, type Path, findKey, parse, startOf } from './yaml-read';
import { type Value, isRecord, writeInline } from './yaml-write';

const MOST_BASES = 64;

interface File {
  path: string;
  stock: boolean;
  /** Why it cannot be saved, or empty. */
  fault: string;
  /** Whether it is on the disk in a form that cannot be shown. */
  unreadable: boolean;
  parsed: Parsed;
}

/** What a switch has taken out of a file, for when it is switched back. */
const useShelf = create<Record<string, Clip | undefined>>(() => ({}));
keepThroughReload('shelf', useShelf, (shelf) => shelf);

/** A place in one file. It need not hold anything yet. */
export class Item {
  constructor(
    readonly project: Project,
    readonly file: File,
    readonly path: Path,
    readonly value: Value | undefined,
  ) {}

  get id(): string {
    return JSON.stringify(this.path);
  }

  /** Unlike `id`, it tells the lists of different files apart. */
  get address(): string {
    return this.file.path + this.id;
  }

  get key(): string {
    return String(this.path.at(-1));
  }

  get parent(): Item {
    return this.project.rootOf(this.file).at(this.path.slice(0, -1));
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null && this.value !== '';
  }

  /** A scalar as it is, and anything else on one line. */
  get text(): string {
    return !this.exists ? '' : typeof this.value === 'string' ? this.value : writeInline(this.value ?? '', 'flow');
  }

  get word(): string {
    return this.text.toLowerCase();
  }

  get isList(): boolean {
    return Array.isArray(this.value);
  }

  number(otherwise: number): number {
    return this.exists && Number.isFinite(Number(this.text)) ? Number(this.text) : otherwise;
  }

  /** Null unless it is a list of numbers. */
  numbers(): number[] | null {
    const all = this.items().map((item) => item.number(NaN));
    return all.length && all.every(Number.isFinite) ? all : null;
  }

  get(key: string): Item {
    const keys = isRecord(this.value) ? Object.keys(this.value) : [];
    const found = keys[findKey(keys, key)];
    const value = isRecord(this.value) && found !== undefined ? this.value[found] : undefined;
    return new Item(this.project, this.file, [...this.path, key], value);
  }

  at(path: Path): Item {
    return path.reduce<Item>((item, step) => {
      if (typeof step === 'string') return item.get(step);
      const value = Array.isArray(item.value) ? item.value[step] : undefined;
      return new Item(this.project, this.file, [...item.path, step], value);
    }, this);
  }

  items(): Item[] {
    const list = Array.isArray(this.value) ? this.value : [];
    return list.map((value, index) => new Item(this.project, this.file, [...this.path, index], value));
  }

  entries(): Item[] {
    const entries = isRecord(this.value) ? Object.entries(this.value) : [];
    return entries.map(([key, value]) => new Item(this.project, this.file, [...this.path, key], value));
  }

  /** Where its value starts in the text. */
  get offset(): number | undefined {
    const node = this.file.parsed.find(this.path)?.node;
    return node ? startOf(node) : undefined;
  }

  /** What the loader says of it: of anything inside it too, unless `alone`. */
  problem(problems: Problem[], alone = false): string | undefined {
    const { parsed, path } = this.file;
    const spot = problems.length ? parsed.find(this.path) : undefined;
    if (!spot?.node) return undefined;
    const start = startOf(alone ? spot.node : (spot.entry?.key ?? spot.node));
    const end = alone ? start : parsed.endOf(spot.node);
    return problems.find(({ file, line, column }) => {
      const at = file === path ? parsed.offsetOf(line, column) : -1;
      return at >= start && at <= end;
    })?.message;
  }

  set = (value: Value) => this.edit((text) => setValue(text, this.path, value));
  remove = () => this.edit((text) => removeValue(text, this.path));
  append = (value: Value) => this.edit((text) => appendItem(text, this.path, value));
  swap = (first: number, second: number) => this.edit((text) => swapItems(text, this.path, first, second));
  rename = (key: string) => this.edit((text) => renameKey(text, this.path, key));
  wrap = () => this.edit((text) => wrapInList(text, this.path));
  /** Copies the stock definition that it is part of into the opened file. */
  adopt = () => this.edit((text) => text);

  insert = (index: number, value: Value) => this.edit((text) => insertItem(text, this.path, index, value));

  /** Removes it with its comments, and keeps it under `name` for `bringBack`. */
  setAside(name = this.id) {
    if (!this.exists) return;
    this.rewrite((text) => {
      const clip = copyClip(text, this.path);
      useShelf.setState({ [name]: clip });
      return keepComments(text, cutClip(text, this.path), clip && commentsOf(clip));
    });
  }

  /** False if nothing was set aside under that name. */
  bringBack(name = this.id): boolean {
    const clip = useShelf.getState()[name];
    if (clip) this.edit((text) => pasteClip(text, this.path, clip));
    useShelf.setState({ [name]: undefined });
    return clip !== undefined;
  }

  /** Changes the text of its file. No comment is lost. */
  edit(transform: (text: string) => string) {
    this.rewrite((text) => keepComments(text, transform(text)));
  }

  private rewrite(transform: (text: string) => string) {
    const { opened } = this.project;
    const target = this.file.stock ? opened.file : this.file;
    if (target.stock)
      return fail('A stock scenario cannot be changed. Start from a copy with `picket new DIR --from NAME`.');
    if (target.unreadable) return fail(target.fault);
    let text = textOf(target.path);
    if (this.file.stock) {
      const definition = this.path.slice(0, 2);
      const [section, name] = definition;
      if (typeof name !== 'string') return fail(`The ${section} of ${this.file.path} cannot be changed from here.`);
      const { value = null } = this.project.rootOf(this.file).get(String(section)).get(name);
      if (!parse(text).find(definition)) text = copyDefinition(text, this.file.parsed.text, definition, value);
    }
    const edited = transform(text);
    if (parse(edited).value === undefined) fail('This change would break the YAML around it. Make it in the text.');
    else change(target.path, edited);
  }
}

export class Project {
  readonly files: File[];
  /** The top of the file that the studio was started on. */
  readonly opened: Item;
  private readonly sections = new Map<string, Map<string, Item>>();
  private agents?: Map<string, Item>;

  constructor(layers: Layer[], drafts: Record<string, string>) {
    this.files = layers
      .filter(({ included }) => included)
      .map(({ path, stock, text, fault }) => ({
        path,
        stock,
        fault,
        unreadable: text === null && fault !== '',
        parsed: parse(drafts[path] ?? plainText(text)),
      }));
    const nothing = { path: '', stock: true, fault: '', unreadable: false, parsed: parse('') };
    this.opened = this.rootOf(this.files.at(-1) ?? nothing);
  }

  rootOf(file: File): Item {
    return new Item(this, file, [], file.parsed.value);
  }

  /** A file that is not YAML at present. */
  get broken(): File | undefined {
    return this.files.find(({ parsed }) => parsed.value === undefined);
  }

  /** The definitions of a section. As in the loader, a later file's replace those of the same name. */
  private section(name: string): Map<string, Item> {
    const gather = () => this.files.flatMap((file) => this.rootOf(file).get(name).entries());
    const section = this.sections.get(name) ?? new Map(gather().map((item) => [item.key, item]));
    this.sections.set(name, section);
    return section;
  }

  definitions(section: string): Item[] {
    return [...this.section(section).values()];
  }

  definition(section: string, name: string): Item | undefined {
    return this.section(section).get(name);
  }

  /** Spots go by their tags. */
  names(section: string): string[] {
    if (section === 'spots') return [...new Set(this.list(section).map((spot) => spot.get('tag').text))];
    return this.definitions(section).map(({ key }) => key);
  }

  /** A top-level list, to which each file adds. */
  list(section: string): Item[] {
    return this.files.flatMap((file) => this.rootOf(file).get(section).items());
  }

  /** A key of an agent or a type, or else of the nearest type that it is based on. */
  inherited(owner: Item | undefined, key: string): Item | undefined {
    for (let depth = 0; owner && depth < MOST_BASES; depth++) {
      if (owner.get(key).exists) return owner.get(key);
      owner = this.definition('types', owner.get('type').text || owner.get('base').text);
    }
    return undefined;
  }

  /** What an agent of the roster is made from: its entry, or for a squad's member its type. */
  originOf(agent: { name: string; type: string } | undefined): Item | undefined {
    if (!agent) return undefined;
    this.agents ??= new Map(this.list('agents').map((entry) => [entry.get('name').text, entry]));
    return this.agents.get(agent.name) ?? this.definition('types', agent.type);
  }
}

export function unusedName(stem: string, taken: string[]): string {
  const names = new Set(taken.map((name) => name.toLowerCase()));
  let name = stem;
  for (let number = 2; names.has(name.toLowerCase()); number++) name = `${stem}_${number}`;
  return name;
}

export function useProject(): Project {
  const layers = useSession((state) => state.layers);
  const drafts = useSession((state) => state.drafts);
  return useMemo(() => new Project(layers, drafts), [layers, drafts]);
}

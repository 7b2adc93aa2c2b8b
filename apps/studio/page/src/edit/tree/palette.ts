// The nodes that can be added to a tree, each in a form that loads as it is.
import type { Project } from '../project';
import { type Choice, type Vocabulary, canBeFilledIn, methodChoices, neededArguments, nodeSchema } from '../vocabulary';
import type { Value } from '../yaml-write';
import { DEFINED_FOR, VACANT } from './changes';

export type Wrapper = (child: Value) => Value;

const WRAPPERS: Record<string, Wrapper> = {
  sequence: (child) => [child],
  selector: (child) => ({ selector: [{ do: child }] }),
  states: (child) => ({ states: { state: { do: child } }, start: 'state' }),
  fallback: (child) => ({ fallback: [child] }),
  parallel: (child) => ({ parallel: [child] }),
  random: (child) => ({ random: [child] }),
  if: (child) => ({ if: true, then: child }),
  while: (child) => ({ while: true, do: child }),
  repeat: (child) => ({ repeat: 2, do: child }),
  retry: (child) => ({ retry: 2, do: child }),
  timeout: (child) => ({ timeout: 5, do: child }),
  cooldown: (child) => ({ cooldown: 5, do: child }),
  finally: (child) => ({ finally: VACANT, do: child }),
  uninterruptible: (child) => ({ uninterruptible: child }),
  invert: (child) => ({ invert: child }),
  succeed: (child) => ({ succeed: child }),
  fail: (child) => ({ fail: child }),
};

const DEFINED_SECTIONS = Object.values(DEFINED_FOR).flatMap((defined) => defined?.section ?? []);

const describe = (vocabulary: Vocabulary, kind: string) =>
  nodeSchema(vocabulary, kind)?.properties?.[kind]?.description;

/** The nodes that take children, the game's own too. */
export function wrapperChoices(vocabulary: Vocabulary, project: Project): Choice<Wrapper>[] {
  const declared = (vocabulary.manifest.actions ?? [])
    .filter(({ kind }) => kind === 'decorator' || kind === 'composite')
    .filter((node) => canBeFilledIn(project, node, DEFINED_SECTIONS))
    .map((node): [string, Wrapper] => [
      node.name,
      (child) => {
        const children = node.kind === 'composite' ? [child] : child;
        const given = neededArguments(project, node);
        return given ? { ...given, do: children } : { [node.name]: children };
      },
    ]);
  return [...new Map([...Object.entries(WRAPPERS), ...declared])]
    .filter(([kind]) => nodeSchema(vocabulary, kind))
    .map(([label, value]) => ({ label, value, hint: describe(vocabulary, label) }));
}

export function paletteOf(vocabulary: Vocabulary, project: Project): Choice<Value>[] {
  const flow = wrapperChoices(vocabulary, project)
    .filter(({ label }) => label !== 'succeed' && label !== 'fail')
    .map((choice) => ({ ...choice, value: choice.value(VACANT), group: 'Flow' }));
  const leaves: Record<string, Value> = {
    wait_until: { wait_until: true },
    wait_while: { wait_while: false },
    check: { check: true },
    set: { set: {} },
    succeed: 'succeed',
    fail: 'fail',
  };
  const others = [
    ...methodChoices(vocabulary, project, DEFINED_SECTIONS),
    ...Object.entries(leaves).map(([label, value]) => ({
      label,
      value,
      group: 'Built in',
      hint: describe(vocabulary, label),
    })),
    ...project.names('utility').map((utility) => ({ label: utility, value: { utility }, group: 'Utility sets' })),
  ];
  return [...flow, ...others.sort((a, b) => `${a.group} ${a.label}`.localeCompare(`${b.group} ${b.label}`))];
}

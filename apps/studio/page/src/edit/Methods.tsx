// What a utility action runs: its `do`, its `methods`, or the children of a `do` that is a parallel.
import { Fault, Field, ListButtons, Menu, titled, useVocabulary } from './fields';
import { showText } from './focus';
import type { Item } from './project';
import { asOneStep } from './session';
import { kindOf } from './tree/rows';
import { EXPRESSION, type Schema, methodChoices, nodeSchema } from './vocabulary';
import type { Value } from './yaml-write';

export function Arguments({ node, kind }: { node: Item; kind: string }) {
  const vocabulary = useVocabulary();
  const keys = nodeSchema(vocabulary, kind)?.properties ?? {};
  const action = vocabulary.manifest.actions?.find(({ name }) => name.toLowerCase() === kind.toLowerCase());
  const isBare = typeof node.value === 'string';
  const [first, ...others] = action?.args?.map(({ name }) => name) ?? [];
  if (kind === 'wait_forever' || (action && !first)) return <Fault item={node} />;
  if (!action && !['wait', 'wait_until', 'wait_while', 'check', 'log', 'tree'].includes(kind))
    return (
      <>
        <button
          className="link edit-node"
          title="Edit it in the text"
          onClick={() => showText(node.file.path, node.offset)}
        >
          {node.text}
        </button>
        <Fault item={node} />
      </>
    );
  const parameters =
    kind === 'tree' ? (node.project.definition('trees', node.get(kind).text)?.get('parameters').entries() ?? []) : [];
  const options = [...others.filter((name) => name !== kind), ...parameters.map(({ key }) => key)];
  const lead = first && node.get(first).exists ? first : kind;
  const give = (name: string) => {
    const value = keys[name]?.default ?? 0;
    if (isBare) node.set({ [kind]: null, [name]: value });
    else node.get(name).set(value);
  };
  const schemaOf = (name: string): Schema => {
    const section = action?.args?.find((argument) => argument.name === name)?.section;
    const schema = keys[name] ?? EXPRESSION;
    return section ? { description: schema.description, 'x-names': section } : schema;
  };
  const absent = options.filter((name) => !node.get(name).exists);
  const clearLead = () => (node.entries().length === 1 ? node.set(kind) : node.get(lead).set(null));
  return (
    <>
      {isBare && <Fault item={node} />}
      <Field
        item={node.get(lead)}
        label={titled(first ?? kind)}
        schema={schemaOf(first ?? kind)}
        required
        clear={clearLead}
      >
        {absent.length > 0 && (
          <Menu
            face="+"
            label="Add argument"
            choices={absent.map((name) => ({ label: name, value: name, hint: keys[name]?.description }))}
            onPick={give}
          />
        )}
      </Field>
      {options
        .filter((name) => node.get(name).exists)
        .map((name) => (
          <Field key={name} item={node.get(name)} label={titled(name)} schema={schemaOf(name)} />
        ))}
    </>
  );
}

export function Methods({ action }: { action: Item }) {
  const vocabulary = useVocabulary();
  const body = action.get('do');
  const list = body.get('parallel').isList ? body.get('parallel') : body.exists ? null : action.get('methods');
  const choices = methodChoices(vocabulary, action.project);
  const add = (node: Value) =>
    asOneStep(() => {
      if (!list) {
        body.wrap();
        body.rename('methods');
      }
      (list ?? action.get('methods')).append(node);
    });
  return (
    <>
      <div className="edit-heading">
        <h3>Methods</h3>
        <Menu label="Add method" choices={choices} onPick={add} />
      </div>
      {(list?.items() ?? [body]).map((node, index) => {
        const kind = kindOf(vocabulary, node);
        return (
          <section key={index} className="edit-part" aria-label={`Method ${index + 1}`}>
            <header>
              <b className="ellipsis" title={nodeSchema(vocabulary, kind)?.properties?.[kind]?.description}>
                {kind}
              </b>
              <Menu face="Change" label="Change method" choices={choices} onPick={node.set} />
              {list && <ListButtons list={list} index={index} what="method" keepOne />}
            </header>
            <Arguments node={node} kind={kind} />
          </section>
        );
      })}
      {body.get('parallel').isList && (
        <Field
          item={body.get('until')}
          label="Ends with"
          schema={nodeSchema(vocabulary, 'parallel')?.properties?.until}
        />
      )}
    </>
  );
}

import {
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  PanOnScrollMode,
  Position,
  ReactFlow,
  type Viewport,
} from '@xyflow/react';
import '@xyflow/react/dist/base.css';
import { useEffect, useMemo, useRef, useState } from 'react';
import { baseName, clamp } from '../format';
import { useSize } from '../hooks';
import { Sentence } from '../widgets';
import type { Details, TreeNode } from './answers';

// Children hang below their parent and a little to the right, which suits a narrow panel and long expressions.
const INDENT = 16;
const MARGIN = 10;
const PITCH = 25;
const HEIGHT = 21;
const LEAST_WIDTH = 170;

type Look = 'idle' | 'running' | 'cooling' | 'aborted';
type Data = { node: TreeNode; look: Look; note: string; open: boolean | null };
type GraphNode = Node<Data>;

function NodeBox({ data: { node, look, note, open } }: NodeProps<GraphNode>) {
  const condition = node.when && `when ${node.when}`;
  const guard = node.branch || condition;
  const lines = [
    node.branch,
    condition,
    `${node.kind} ${node.label}`,
    node.line && `${baseName(node.file)}:${node.line}`,
  ];
  return (
    <div className={`tree-node row ${look}`} title={lines.filter(Boolean).join('\n')}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {open !== null && <span className="fold">{open ? '−' : '+'}</span>}
      <span className="spacer ellipsis">
        {guard && <span className="guard">{guard} → </span>}
        <b>{node.kind}</b> <span className="label">{node.label}</span>
      </span>
      {note && <span className="note">{note}</span>}
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </div>
  );
}

const nodeTypes = { box: NodeBox };
const handles: GraphNode['handles'] = [
  { type: 'target', position: Position.Left, x: 0, y: HEIGHT / 2, width: 0, height: 0 },
  { type: 'source', position: Position.Bottom, x: INDENT / 2, y: HEIGHT, width: 0, height: 0 },
];

type Marks = Map<number, { look: Look; note: string }>;

function marksOf(nodes: TreeNode[], { active, why, scoreNodes }: Details): Marks {
  const marks: Marks = new Map();
  why.scores.forEach(({ score }, index) => {
    const node = scoreNodes[index] ?? -1;
    if (!marks.has(node)) marks.set(node, { look: 'idle', note: score.toFixed(2) });
  });
  const abort = why.brain.find(({ role }) => role === 'aborted');
  if (abort?.node !== undefined) marks.set(abort.node, { look: 'aborted', note: 'last abort' });
  for (const { node, cooling, left } of active) {
    const timed = cooling || ['wait', 'timeout'].includes(nodes[node]?.kind ?? '');
    const note = timed && left > 0 ? `${left.toFixed(1)} s` : (marks.get(node)?.note ?? '');
    marks.set(node, { look: cooling ? 'cooling' : 'running', note });
  }
  return marks;
}

/** A branch is open if something in it is marked, unless the user has chosen otherwise. */
function layOut(nodes: TreeNode[], marks: Marks, isOpen: (node: number, marked: boolean) => boolean, width: number) {
  const marked = new Set([0]);
  for (const [node, { look }] of marks)
    for (let at = look === 'idle' ? -1 : node; at >= 0; at = nodes[at]?.parent ?? -1) marked.add(at);
  const childDepth = new Map([[-1, 0]]);
  const boxes: GraphNode[] = [];
  const edges: Edge[] = [];
  nodes.forEach((node, index) => {
    const depth = childDepth.get(node.parent);
    if (depth === undefined) return;
    const open = nodes[index + 1]?.parent === index ? isOpen(index, marked.has(index)) : null;
    if (open) childDepth.set(index, depth + 1);
    const { look, note } = marks.get(index) ?? { look: 'idle', note: '' };
    const x = MARGIN + depth * INDENT;
    const size = { width: Math.max(width - x - MARGIN, LEAST_WIDTH), height: HEIGHT };
    const position = { x, y: MARGIN + boxes.length * PITCH };
    boxes.push({
      id: String(index),
      type: 'box',
      position,
      ...size,
      measured: size,
      handles,
      data: { node, look, note, open },
    });
    if (node.parent < 0) return;
    const running = look === 'running';
    edges.push({
      id: String(index),
      source: String(node.parent),
      target: String(index),
      type: 'elbow',
      data: { running },
    });
  });
  edges.sort((a, b) => Number(a.data?.running) - Number(b.data?.running));
  return { boxes, edges };
}

function Elbow(edge: { sourceX: number; sourceY: number; targetX: number; targetY: number; data?: Edge['data'] }) {
  const d = `M${edge.sourceX} ${edge.sourceY}V${edge.targetY}H${edge.targetX}`;
  return <path className={edge.data?.running ? 'tree-edge running' : 'tree-edge'} d={d} />;
}

const edgeTypes = { elbow: Elbow };

export function TreeGraph({ nodes, details }: { nodes: TreeNode[]; details: Details }) {
  const holder = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(holder);
  const [chosen, setChosen] = useState(new Map<number, boolean>());
  const [showAll, setShowAll] = useState(false);
  const [viewport, setViewport] = useState<Viewport>({ x: 0, y: 0, zoom: 1 });

  // As text, so that the graph is laid out again only when a mark changes.
  const marksText = JSON.stringify([...marksOf(nodes, details)]);
  const { boxes, edges } = useMemo(() => {
    const roomy = MARGIN + nodes.length * PITCH <= height;
    const marks: Marks = new Map(JSON.parse(marksText));
    return layOut(nodes, marks, (node, marked) => chosen.get(node) ?? (marked || showAll || roomy), width);
  }, [nodes, marksText, chosen, showAll, width, height]);

  const bottom = Math.max(2 * MARGIN + boxes.length * PITCH - (PITCH - HEIGHT), height);
  const right = boxes.reduce((most, box) => Math.max(most, box.position.x + (box.width ?? 0) + MARGIN), width);
  const leafTop = boxes.findLast(({ data }) => data.look === 'running')?.position.y ?? 0;
  const leafKey = details.active.findLast(({ cooling }) => !cooling)?.node;
  const shownLeaf = useRef('');
  useEffect(() => {
    const key = `${leafKey} ${height}`;
    const isNew = key !== shownLeaf.current;
    shownLeaf.current = key;
    setViewport((now) => {
      const y = isNew
        ? clamp(now.y, MARGIN - leafTop * now.zoom, height - (leafTop + PITCH + MARGIN) * now.zoom)
        : now.y;
      return { ...now, y: clamp(y, Math.min(height - bottom * now.zoom, 0), 0) };
    });
  }, [leafKey, leafTop, height, bottom]);

  const abort = details.why.brain.find(({ role }) => role === 'aborted');
  return (
    <>
      <div className="tree-bar row">
        {(['running', 'cooling', 'aborted'] as const).map((look) => (
          <span key={look} className={`row tree-key ${look}`}>
            <i className="swatch" />
            {look}
          </span>
        ))}
        <span className="spacer" />
        <button
          aria-pressed={showAll}
          title="Unfold the idle branches too"
          onClick={() => {
            setShowAll(!showAll);
            setChosen(new Map());
          }}
        >
          All {nodes.length} nodes
        </button>
      </div>
      <div ref={holder} className="tree-graph">
        {width > 0 && (
          <ReactFlow
            nodes={boxes}
            edges={edges}
            nodeTypes={nodeTypes}
            edgeTypes={edgeTypes}
            viewport={viewport}
            onViewportChange={setViewport}
            translateExtent={[
              [0, 0],
              [right, bottom],
            ]}
            minZoom={0.4}
            maxZoom={1.5}
            panOnScroll
            panOnScrollMode={PanOnScrollMode.Free}
            zoomOnDoubleClick={false}
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            elementsSelectable={false}
            panActivationKeyCode={null}
            deleteKeyCode={null}
            selectionKeyCode={null}
            onlyRenderVisibleElements
            proOptions={{ hideAttribution: true }}
            onNodeClick={(_, { id, data }) =>
              data.open !== null && setChosen(new Map(chosen).set(Number(id), !data.open))
            }
          />
        )}
        {bottom * viewport.zoom > height && (
          <i
            className="tree-thumb"
            style={{
              top: `${(-100 * viewport.y) / viewport.zoom / bottom}%`,
              height: `${(100 * height) / viewport.zoom / bottom}%`,
            }}
          />
        )}
      </div>
      <footer className="tree-abort">
        <h3>Last abort</h3>
        {abort ? <Sentence text={abort.text} /> : <span className="dim">Nothing has been aborted yet.</span>}
      </footer>
    </>
  );
}

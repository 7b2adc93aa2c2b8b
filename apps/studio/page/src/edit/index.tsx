// Edit mode: inspectors and a text editor in the side panel, and their handles on the map.
import type { EditMode, Projection } from '../extension';
import { baseName } from '../format';
import { useStudio } from '../store';
import { Banners } from './Banners';
import { ConeHandles } from './ConeHandles';
import { PlaceHandles } from './PlaceHandles';
import { SceneInspector } from './scene/SceneInspector';
import { ThingHandles } from './scene/ThingHandles';
import { ToolLayer } from './scene/ToolLayer';
import { SensorInspector } from './SensorInspector';
import { SlotHandles } from './SlotHandles';
import { SquadInspector } from './SquadInspector';
import { TextEditor } from './TextEditor';
import { Toolbar } from './Toolbar';
import { TreeEditor } from './tree/TreeEditor';
import { UtilityInspector } from './UtilityInspector';
import './edit.css';
import { type EditTab, showText, useFocus } from './focus';
import { type Project, useProject } from './project';
import { useSession } from './session';

const TABS = {
  scene: { title: 'Scene', View: SceneInspector },
  trees: { title: 'Trees', View: TreeEditor },
  sensors: { title: 'Sensors', View: SensorInspector },
  utility: { title: 'Utility', View: UtilityInspector },
  squads: { title: 'Squads', View: SquadInspector },
  text: { title: 'Text', View: TextEditor },
};

function Content({ tab, project }: { tab: EditTab; project: Project }) {
  const ready = useSession((state) => state.vocabulary !== null);
  const { View } = TABS[tab];
  const { broken } = project;
  if (!ready) return <p className="empty">Reading the files…</p>;
  if (!broken || tab === 'text') return <View project={project} />;
  return (
    <p className="empty">
      The inspectors cannot read {baseName(broken.path)}. {broken.parsed.fault.message}.{' '}
      <button className="link" onClick={() => showText(broken.path, broken.parsed.fault.offset)}>
        Mend its text
      </button>
    </p>
  );
}

function Panel() {
  const tab = useFocus((state) => state.tab);
  const project = useProject();
  const { path, stock } = project.opened.file;
  // An edit that the server cannot take would be lost with the page.
  const isLost = useStudio(({ lost }) => lost !== null);
  return (
    <div className="edit-panel" inert={isLost}>
      <div className="tabs" role="tablist">
        {Object.entries(TABS).map(([name, { title }]) => (
          <button
            key={name}
            role="tab"
            aria-selected={name === tab}
            onClick={() => useFocus.setState({ tab: name as EditTab })}
          >
            {title}
          </button>
        ))}
      </div>
      {stock && path && (
        <p className="edit-notice">
          A stock scenario is read-only. To change a copy, run{' '}
          <code>picket new DIR --from {path.slice('stock:'.length)}</code>
        </p>
      )}
      {project.files.map(
        ({ path, fault }) =>
          fault && (
            <p key={path} className="edit-notice">
              {fault.replace(path, baseName(path))}.
            </p>
          ),
      )}
      <Content tab={tab} project={project} />
    </div>
  );
}

function Overlay({ projection }: { projection: Projection }) {
  const tab = useFocus((state) => state.tab);
  const project = useProject();
  const tool = useFocus((state) => state.tool);
  const isLost = useStudio(({ lost }) => lost !== null);
  if (isLost || project.broken || project.opened.file.stock) return null;
  return (
    <g className="edit-overlay">
      <PlaceHandles project={project} projection={projection} />
      {tab === 'scene' && <ThingHandles project={project} projection={projection} />}
      {tab === 'scene' && tool && <ToolLayer key={tool} {...{ project, projection, tool }} />}
      {tab === 'sensors' && <ConeHandles project={project} projection={projection} />}
      {tab === 'squads' && <SlotHandles project={project} projection={projection} />}
    </g>
  );
}

export const editMode: EditMode = { Toolbar, Banners, Panel, Overlay };

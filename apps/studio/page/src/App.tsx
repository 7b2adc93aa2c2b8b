import { editMode } from './edit';
import { useStudio } from './store';

export function App() {
  const path = useStudio((state) => state.status?.path);
  return (
    <div className="studio">
      <header className="title-bar">
        {path}
        {editMode && <editMode.Toolbar />}
      </header>
      <aside className="side">{editMode && <editMode.Panel />}</aside>
    </div>
  );
}

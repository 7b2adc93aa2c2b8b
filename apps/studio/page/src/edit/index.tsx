import type { EditMode } from '../extension';

export const editMode = null as EditMode | null;

// Who gets a key: the control that has the focus, or the page's shortcuts.

let byKeyboard = false;

/** Whether the focus last moved by the Tab key. Only then does a list, a slider or a button keep its keys. */
export const isReachedByKeyboard = () => byKeyboard;

const TEXT_BOXES = 'input:not([type=checkbox], [type=range], [type=color]), textarea, dialog, [contenteditable]';

export function belongsToTarget({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest(TEXT_BOXES)) return true;
  if (!byKeyboard) return false;
  return target.matches(key === ' ' ? 'button, input, select, summary' : 'select:not(.edit-menu), [type=range]');
}

export function releaseFocus() {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement || focused instanceof SVGElement) focused.blur();
}

export function watchFocus() {
  addEventListener('pointerdown', () => (byKeyboard = false), true);
  addEventListener('keydown', ({ key }) => (byKeyboard ||= key === 'Tab'), true);
  // A clicked button would otherwise keep the focus, and be pressed again by the space bar.
  addEventListener('click', ({ detail }) => {
    if (detail && document.activeElement?.matches('button, [type=checkbox]')) releaseFocus();
  });
}

// State that comes back when the page is reloaded. Each tab has its own, for each start of the studio.
import type { StoreApi } from 'zustand';

const keepers: ((storage: Storage) => void)[] = [];

/** Marks the part of a store that `choose` gives as one to keep. */
export function keepThroughReload<T>(name: string, store: StoreApi<T>, choose: (state: T) => Partial<T>) {
  keepers.push((storage) => {
    const key = `${location.pathname} ${name}`;
    store.setState(JSON.parse(storage.getItem(key) ?? '{}') as Partial<T>);
    storage.removeItem(key);
    addEventListener('pagehide', () =>
      tolerating(() => storage.setItem(key, JSON.stringify(choose(store.getState())))),
    );
  });
}

/** A browser throws if its storage is blocked or full. The page then starts afresh, from what the server holds. */
function tolerating(access: () => void) {
  try {
    access();
  } catch (error) {
    console.warn(error);
  }
}

export function restoreKeptState() {
  for (const keeper of keepers) tolerating(() => keeper(sessionStorage));
}

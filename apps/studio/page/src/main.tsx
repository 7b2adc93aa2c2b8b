import './style.css';
import './layout.css';
import { createRoot } from 'react-dom/client';
import { App } from './App';
import { listenForShortcuts } from './shortcuts';
import { startSync } from './sync';
import { restoreKeptState } from './tab-storage';

restoreKeptState();
startSync();
listenForShortcuts();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);

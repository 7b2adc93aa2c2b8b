import { createRoot } from 'react-dom/client';
import { App } from './App';
import './style.css';
import { startSync } from './sync';

startSync();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);

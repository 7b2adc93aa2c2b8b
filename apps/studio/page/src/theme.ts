// Colours that mean the same thing in every panel.
import type { Agent } from './api';

export const awarenessNames = ['none', 'low', 'medium', 'high'];
const awarenessColors = ['#4a5468', '#e8d44d', '#f59a3c', '#f0524f'];
export const awarenessColor = (level: number) => awarenessColors[level] ?? '#4a5468';
export const goodColor = '#46c483';
export const badColor = '#ff8582';

// Neither list has a yellow, an orange or a red, which are awareness's.
const teamColors = ['#6cb2ff', '#e08ad6', '#5ed3b4', '#b0a0ff', '#b3d384', '#c9d2e0'];
const seriesColors = ['#6cb2ff', '#5ed3b4', '#e08ad6', '#b0a0ff', '#b3d384', '#5cc8e6', '#c9b79c', '#c9d2e0'];

export const seriesColor = (index: number) => seriesColors[index % seriesColors.length] ?? '';

/** By order of appearance, except that a team called blue or red gets the nearest to that. */
export function teamPalette(roster: Agent[]): (team: string) => string {
  const rank = (team: string) => (team === 'blue' ? 0 : team === 'red' ? 1 : 2);
  const teams = [...new Set(roster.map((agent) => agent.team))].filter(Boolean).sort((a, b) => rank(a) - rank(b));
  const colors = new Map(teams.map((team, index) => [team, teamColors[index % teamColors.length]]));
  return (team) => colors.get(team) ?? '#9aa5b8';
}

export const canvasFont = (pixels: number) => `${pixels}px system-ui, 'Segoe UI', 'Liberation Sans', sans-serif`;

import { Component, type ReactNode } from 'react';
import { awarenessColor, awarenessNames } from './theme';

/** A sentence of the server's, in which backquotes mark expressions. */
export function Sentence({ text }: { text: string }) {
  const parts = text.split('`');
  if (parts.length % 2 === 0) return text;
  return parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** As many bars as the level, so that it reads without the colour too. */
export function AwarenessMeter({ level }: { level: number }) {
  const label = `Awareness: ${awarenessNames[level]}`;
  return (
    <span className="meter" role="img" aria-label={label} title={label}>
      {[1, 2, 3].map((bar) => (
        <i key={bar} style={bar <= level ? { background: awarenessColor(level) } : undefined} />
      ))}
    </span>
  );
}

/** Keeps a fault in one panel from blanking the page. */
export class Contained extends Component<{ children: ReactNode }, { fault: string | null }> {
  state = { fault: null };

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  render() {
    if (this.state.fault === null) return this.props.children;
    return (
      <p className="empty" role="alert">
        This panel could not be drawn: {this.state.fault}{' '}
        <button onClick={() => this.setState({ fault: null })}>Try again</button>
      </p>
    );
  }
}

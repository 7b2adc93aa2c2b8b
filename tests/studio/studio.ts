// Runs the `picket` program as its user would. CTest names it in PICKET.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import process from 'node:process';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

export const program = resolve(process.env.PICKET ?? 'build/picket');
export const scratch = mkdtempSync(join(tmpdir(), 'picket-studio-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
/** Unsaved work is kept in the scratch folder too. */
export const environment = { ...process.env, XDG_STATE_HOME: join(scratch, 'state') };

export const picket = (...words: string[]) => execFileSync(program, words, { encoding: 'utf8', maxBuffer: 1 << 28 });

export function write(name: string, contents: string | Uint8Array): string {
  writeFileSync(join(scratch, name), contents);
  return join(scratch, name);
}

export function record(scenario: string, name: string, ...options: string[]): string {
  picket('run', scenario, '--quiet', '--record', join(scratch, name), ...options);
  return join(scratch, name);
}

export interface Studio {
  /** With the token. */
  address: string;
  /** Fails unless the program ends cleanly, so that a sanitizer's report fails the test. */
  stop(): Promise<void>;
  signal(name: NodeJS.Signals): void;
}

/** It is stopped when the test ends. */
export async function startStudio(test: Pick<TestContext, 'after'>, file: string): Promise<Studio> {
  const child = spawn(program, ['studio', file, '--no-browser'], { cwd: scratch, env: environment });
  let complaints = '';
  child.stderr.on('data', (text) => (complaints += text));
  const closed = once(child, 'close');
  async function stop() {
    child.kill('SIGCONT');
    child.kill('SIGINT');
    const [status] = await closed;
    if (status !== 0) throw new Error(`picket studio ended with status ${status}:\n${complaints}`);
  }
  test.after(stop);
  const [first] = await Promise.race([once(child.stdout, 'data'), closed]);
  const address = /http:\S+/.exec(String(first))?.[0];
  if (!address) throw new Error(`picket studio printed no address:\n${complaints}`);
  return { address, stop, signal: (name) => child.kill(name) };
}

/** How long a test waits for what it expects. Only a failure, or a very busy machine, takes this long. */
export const PATIENCE_SECONDS = Number(process.env.PICKET_TEST_PATIENCE ?? 60);

/** Tries until the assertions in `check` hold. */
export async function eventually<T>(check: () => Promise<T>, seconds = PATIENCE_SECONDS): Promise<T> {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(40)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

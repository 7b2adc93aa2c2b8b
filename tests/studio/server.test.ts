// The studio's server, without a browser.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { type RequestOptions, request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Agent, Frame, Level, Run, Status } from '../../apps/studio/page/src/api';
import type { Details, Tree } from '../../apps/studio/page/src/inspector/answers';
import type { Tracks } from '../../apps/studio/page/src/timeline/paint';
import { healerScenario, sceneFile, towerScenario } from './scenarios';
import { type Studio, environment, eventually, picket, program, record, scratch, startStudio, write } from './studio';

/** Not fetch, which tidies paths and sets Host itself. */
function send({ address }: Studio, path: string, options: RequestOptions = {}) {
  const { port, pathname } = new URL(address);
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    const whole = { host: '127.0.0.1', port, path: path.startsWith('/') ? path : pathname + path, ...options };
    request(whole, async (response) => {
      let text = '';
      for await (const piece of response.setEncoding('utf8')) text += piece;
      resolve({ status: response.statusCode, text });
    })
      .on('error', reject)
      .end();
  });
}

async function ask<T>(studio: Studio, question: string): Promise<T> {
  const { status, text } = await send(studio, `api/${question}`);
  assert.equal(status, 200, text);
  return JSON.parse(text);
}

const statusOf = (studio: Studio) => ask<Status>(studio, 'status');
const frameAt = (studio: Studio, time: number) => ask<Frame>(studio, `frame?t=${time}&layers=4095&tolerance=0.1`);

async function finishedRun(studio: Studio): Promise<Run> {
  for (;;) {
    const { run, problems } = await statusOf(studio);
    assert.ok(run, problems[0]?.text);
    if (run.state !== 'running') return run;
  }
}

const WATCH = sceneFile('watch.yaml');
const watch = record(WATCH, 'watch.rec');
const lone = (x: number) => `picket: 1\nduration: 1\nagents: [{name: a, at: [${x}, 0]}]\n`;

test('it answers only its own page, with the token', async (t) => {
  const [studio, other] = [await startStudio(t, watch), await startStudio(t, watch)];
  const { host, port, pathname } = new URL(studio.address);
  const status = async (path: string, headers = {}) => (await send(studio, path, { headers })).status;
  for (const path of ['', 'api/status']) {
    assert.equal(await status(path), 200);
    assert.equal(await status(path, { Origin: `http://${host}` }), 200);
    assert.equal(await status(path, { Host: `localhost:${port}` }), 200);
    for (const prefix of [
      '/',
      new URL(other.address).pathname,
      `${pathname.slice(0, -2)}/`,
      `${pathname.slice(0, -1)}0/`,
    ])
      assert.equal(await status(prefix + path), 403, prefix);
    for (const Origin of ['http://foreign.test', 'null', `http://${host}.foreign.test`, new URL(other.address).origin])
      assert.equal(await status(path, { Origin }), 403, Origin);
    for (const Host of [`foreign.test:${port}`, `localhost.foreign.test:${port}`])
      assert.equal(await status(path, { Host, Origin: `http://${Host}` }), 403, Host);
  }
  assert.equal((await send(studio, 'api/status', { method: 'POST' })).status, 405);
  if (!existsSync('/proc/net/tcp')) return;
  const listening = new RegExp(`(\\w{8}):${Number(port).toString(16).padStart(4, '0')} 0{8}:0000 0A`, 'gi');
  const bound = [...readFileSync('/proc/net/tcp', 'utf8').matchAll(listening)].map((match) => match[1]);
  assert.deepEqual(bound, ['0100007F']);
});

test('it reads the opened file and what it includes, and no other', async (t) => {
  const part = write('part.yaml', lone(1));
  const other = write('other.yaml', lone(2));
  const studio = await startStudio(t, write('whole.yaml', 'picket: 1\ninclude: [part.yaml]\n'));
  const file = (path: string) => send(studio, `api/file?path=${encodeURIComponent(path)}`);
  assert.equal(JSON.parse((await file(part)).text).text, lone(1));
  assert.equal((await file('stock:guard')).status, 200);
  for (const path of [other, 'other.yaml', `${part}/../other.yaml`, 'stock:../other.yaml', ''])
    assert.equal((await file(path)).status, 403, path);
  for (const path of ['other.yaml', '../other.yaml', other])
    assert.ok([403, 404].includes((await send(studio, path)).status ?? 0), path);
});

test('a malformed question is refused with its cause', async (t) => {
  const studio = await startStudio(t, watch);
  for (const [question, status, cause] of [
    ['frame?t=nan&layers=0&tolerance=1', 400, /'t' must be a number/],
    ['agent?t=1&agent=4', 400, /'agent' must be a number from 0 to 3/],
    ['agent?t=1&agent=0&about=-1', 400, /'about'/],
    ['tracks?from=0&to=1&columns=9&agents=0,x', 400, /'agents'/],
    ['tracks?from=2&to=1&columns=9&agents=0', 400, /'to'/],
    ['cast?run=7', 409, /replaced/],
    ['nothing', 404, /no such request/],
  ] as const) {
    const answer = await send(studio, `api/${question}`);
    assert.equal(answer.status, status, question);
    assert.match(JSON.parse(answer.text).error, cause);
  }
  assert.deepEqual((await ask<Tree>(studio, 'tree?t=0&tree=999')).nodes, []);
});

test('its explanation is that of `picket why`', async (t) => {
  const { why } = await ask<Details>(await startStudio(t, watch), 'agent?t=22.5&agent=2&about=3');
  assert.deepEqual(
    why,
    JSON.parse(picket('why', watch, '--agent', 'warden', '--about', 'thief', '--at', '22.5', '--json')),
  );
});

/** The tracks come from events alone, so the recorded state is an independent reference. */
async function compareTracksWithState(studio: Studio) {
  const { start, end } = await finishedRun(studio);
  const levels = new Set<number>();
  for (let time = start; time < end - 0.1; time += (end - start) / 23) {
    for (const { agent, awareness, action } of (await frameAt(studio, time)).bodies) {
      const { why, tree, active } = await ask<Details>(studio, `agent?t=${time}&agent=${agent}`);
      const known = why.beliefs.map((belief) => ['none', 'low', 'medium', 'high'].indexOf(belief.awareness));
      assert.equal(awareness, Math.max(0, ...known), `awareness of ${agent} at ${time}`);
      levels.add(awareness);
      if (tree < 0) continue;
      const { nodes } = await ask<Tree>(studio, `tree?t=${time}&tree=${tree}`);
      const leaf = active.find(({ node, cooling }) => !cooling && nodes[node + 1]?.parent !== node)?.node ?? -1;
      let named = nodes[leaf];
      while (named && (!named.branch || nodes[named.parent]?.kind === 'if')) named = nodes[named.parent];
      assert.equal(action, named?.branch ?? nodes[leaf]?.kind ?? '', `action of ${agent} at ${time}`);
    }
  }
  assert.ok(levels.size > 1);
}

test('awareness and actions agree with the recorded state', async (t) => {
  await compareTracksWithState(await startStudio(t, watch));
  await compareTracksWithState(await startStudio(t, record(healerScenario(), 'fight.rec')));
});

test('so they do in a recording that starts in mid-chase', async (t) => {
  const save = join(scratch, 'chase.save');
  picket('run', WATCH, '--quiet', '--seconds', '22.5', '--save', save);
  await compareTracksWithState(await startStudio(t, record(WATCH, 'chase.rec', '--load', save)));
});

test('a track too narrow for an alarm still shows it', async (t) => {
  const { rows } = await ask<Tracks>(await startStudio(t, watch), 'tracks?from=0&to=42&columns=1&agents=2');
  assert.deepEqual(
    rows[0]?.awareness.map(([, level]) => level),
    [3, 0],
  );
});

test('jumps visit the same events in both directions', async (t) => {
  const studio = await startStudio(t, watch);
  async function visit(from: number, way: number): Promise<number[]> {
    const event = await ask<{ time: number } | null>(studio, `event?t=${from}&way=${way}&agent=2`);
    return event ? [event.time, ...(await visit(event.time, way))] : [];
  }
  const forwards = await visit(0, 1);
  assert.ok(forwards.length > 5);
  assert.deepEqual((await visit(42, -1)).filter(Boolean).reverse(), forwards);
});

test('a curve is sampled over its own inputs', async (t) => {
  const studio = await startStudio(t, healerScenario());
  const roster = await ask<Agent[]>(studio, 'cast');
  const { tree } = await ask<Details>(studio, `agent?t=0&agent=${roster.findIndex(({ name }) => name === 'blue.1')}`);
  const curve = (await ask<Tree>(studio, `tree?t=0&tree=${tree}`)).nodes.find(({ branch }) => branch === 'heal')
    ?.curves?.[0];
  assert.deepEqual(
    [curve?.from, curve?.to, curve?.values[0], curve?.values[48], curve?.values[96]],
    [0.1, 0.9, 0, 0.5, 1],
  );
});

test('floors are found where the navmesh lies', async (t) => {
  const { floors } = await ask<Level>(await startStudio(t, towerScenario()), 'level?t=0');
  assert.deepEqual(floors.map((height) => Math.round(height) + 0).sort(), [0, 4]);
});

test('a frame of more items than the first buffer holds is whole', async (t) => {
  const lamps = Array.from({ length: 400 }, (_, x) => `{at: [${x}, 0], radius: 100}`);
  const studio = await startStudio(t, write('lamps.yaml', `${lone(0)}level: {lights: [${lamps.join()}]}\n`));
  const fans = (await ask<Frame>(studio, 'frame?t=0&layers=2&tolerance=0.001')).figures.filter(([, filled]) => filled);
  assert.equal(fans.length, 400);
  assert.ok(fans.reduce((points, fan) => points + fan.length / 2, 0) > 2 ** 17 * 1.1);
});

test('a scenario runs again when an included file changes, and the last good run outlives a mistake', async (t) => {
  const part = write('moved.yaml', lone(1));
  const studio = await startStudio(t, write('mover.yaml', 'picket: 1\ninclude: [moved.yaml]\n'));
  async function expect(x: number, problem: RegExp) {
    assert.match((await statusOf(studio)).problems[0]?.text ?? '', problem);
    assert.equal((await frameAt(studio, 0)).bodies[0]?.x, x);
  }
  await expect(1, /^$/);
  write('moved.yaml', lone(20));
  await expect(20, /^$/);
  write('moved.yaml', lone(3).replace('at:', 'att:'));
  await expect(20, /moved.yaml:3:\d+: /);
  rmSync(part);
  await expect(20, /cannot read/);
  write('moved.yaml', lone(4));
  await expect(4, /^$/);
});

test('a scenario that nests as deep as it may runs again too', async (t) => {
  const studio = await startStudio(t, write('deep.yaml', lone(1)));
  const tree = `${'{sequence: ['.repeat(120)}wait_forever${']}'.repeat(120)}`;
  write('deep.yaml', `${lone(2).replace('name: a', 'name: a, tree: deep')}trees: {deep: ${tree}}\n`);
  assert.deepEqual((await statusOf(studio)).problems, []);
  assert.equal((await frameAt(studio, 0)).bodies[0]?.action, 'wait_forever');
});

test('a recording is followed from its first byte, and opened afresh when it is rewritten', async (t) => {
  const bytes = readFileSync(watch);
  const path = write('growing.rec', '');
  const studio = await startStudio(t, path);
  assert.equal((await statusOf(studio)).run, null);
  const piece = Math.ceil(bytes.length / 7);
  let end = 0;
  for (let at = 0; at < 6 * piece; at += piece) {
    appendFileSync(path, bytes.subarray(at, at + piece));
    const { run, problems } = await statusOf(studio);
    assert.deepEqual([run?.number, run?.state, problems], [1, 'open', []]);
    assert.ok(run && run.end > end);
    end = run.end;
  }
  await compareTracksWithState(studio);

  write('growing.rec', readFileSync(record(WATCH, 'longer.rec', '--seconds', '50', '--seed', '2')));
  const { run, problems } = await statusOf(studio);
  assert.deepEqual([run?.number, run?.state, Math.round(run?.end ?? 0), problems], [2, 'complete', 50, []]);
});

test('a damaged recording opens up to the damage, and says so', async (t) => {
  const bytes = readFileSync(watch);
  const { run, problems } = await statusOf(
    await startStudio(t, write('damaged.rec', bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 9))),
  );
  assert.ok(run && run.end > 1 && run.end < 41);
  assert.match(problems[0]?.text ?? '', /damaged.rec: /);
});

test('the command refuses a missing file and a taken port', async (t) => {
  const { port } = new URL((await startStudio(t, watch)).address);
  for (const [words, cause] of [
    [[join(scratch, 'missing.rec')], /missing.rec.*No such file/],
    [[scratch], /not a regular file/],
    [['stock:nothing'], /nothing/],
    [[watch, '--port', port], /cannot listen on 127.0.0.1/],
  ] as const) {
    const { status, stderr } = spawnSync(program, ['studio', ...words, '--no-browser'], { encoding: 'utf8' });
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test('the command gives the browser an address that works once', async (t) => {
  const browser = write('browser.sh', '#!/bin/sh\necho "$1" > "$0.opened"\n');
  chmodSync(browser, 0o700);
  const child = spawn(program, ['studio', watch], { env: { ...environment, BROWSER: browser } });
  t.after(() => child.kill());
  const given = await eventually(async () => {
    const text = readFileSync(`${browser}.opened`, 'utf8');
    assert.match(text, /^http:\/\/127.0.0.1:\d+\/\w{32}\/\n$/);
    return text.trim();
  });
  const first = await fetch(given);
  assert.match(await first.text(), /<title>Picket Studio/);
  assert.notEqual(first.url, given);
  for (const path of ['', 'api/status']) assert.equal((await fetch(given + path)).status, 403);
  assert.equal((await fetch(`${first.url}api/status`)).status, 200);
});

// Builds the page and writes it as a C table: node build.js OUT.c
// With no argument it only installs the packages.
// The result is kept under node_modules by a hash of its sources, so a second build directory only copies it.
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import process from 'node:process';
import { URL, fileURLToPath } from 'node:url';

const types = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
const out = process.argv[2] && resolve(process.argv[2]);
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(folder, entry.name)) : [join(folder, entry.name)],
  );
}

function hashOf(paths) {
  const hash = createHash('sha256');
  for (const path of paths.sort()) hash.update(path).update(readFileSync(path));
  return hash.digest('hex');
}

function install() {
  const stamp = `node_modules/.installed-${hashOf(['package-lock.json'])}`;
  if (existsSync(stamp)) return;
  execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts', '--prefer-offline'], { stdio: 'inherit' });
  writeFileSync(stamp, '');
}

function literal(bytes) {
  const escape = (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const lines = bytes.toString('latin1').match(/[^]{1,2000}/g) ?? [''];
  return lines.map((line) => `"${line.replace(/[^ -~]|["\\?]/g, escape)}"`).join('\n');
}

async function table() {
  const { build } = await import('vite');
  const { output } = await build({ logLevel: 'warn', build: { write: false } });
  const rows = output.map((file) => {
    const bytes = Buffer.from(file.code ?? file.source);
    const type = types[extname(file.fileName)];
    if (!type) throw new Error(`${file.fileName} has no known content type`);
    return `{"${file.fileName}", "${type}; charset=utf-8",\n${literal(bytes)}, ${bytes.length}},\n`;
  });
  return `#include "studio/page_files.h"\nconst PageFile page_files[] = {\n${rows.join('')}{0}};\n`;
}

install();
if (out) {
  const cache = 'node_modules/.cache/page';
  const kept = join(cache, hashOf([...filesUnder('src'), 'index.html', 'vite.config.js', 'scripts/build.js']));
  if (!existsSync(kept)) {
    const text = await table();
    rmSync(cache, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true });
    writeFileSync(`${kept}.part`, text);
    renameSync(`${kept}.part`, kept);
  }
  writeFileSync(out, readFileSync(kept));
}

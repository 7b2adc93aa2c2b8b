// Runs one file of browser tests, which Node 18 cannot read as TypeScript: node test.js FILE.ts
import { basename } from 'node:path';
import process from 'node:process';
import { URL, fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const file = process.argv[2];
const bundle = new URL(`../node_modules/.cache/tests/${basename(file)}.mjs`, import.meta.url);
await build({
  entryPoints: [file],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  tsconfigRaw: {},
  platform: 'node',
  format: 'esm',
  sourcemap: 'inline',
});
process.setSourceMapsEnabled(true);
await import(bundle.href);

// The model-written projects of node.spec.ts, as files by path.
const MODULES = Array.from({ length: 30 }, (_, index) => `stats${index}`);

const moduleSource = (name) => `export interface Summary {
  readonly count: number;
  readonly mean: number;
  readonly median: number;
}

export function ${name}(values: readonly number[]): Summary {
  if (values.length === 0) throw new RangeError("no values");
  const sorted = [...values].sort((a, b) => a - b);
  const total = sorted.reduce((sum, value) => sum + value, 0);
  const median = sorted[sorted.length >> 1];
  return { count: sorted.length, mean: total / sorted.length, median };
}
`;

const testSource = (name) => `import { ${name} } from "../src/index";

test("${name} sums up", () => {
  expect(${name}([3, 1, 2])).toEqual({ count: 3, mean: 2, median: 2 });
  expect(() => ${name}([])).toThrow(RangeError);
});

test("${name} works with mocks and fake timers", () => {
  jest.useFakeTimers();
  const later = jest.fn();
  setTimeout(later, 1000);
  jest.runAllTimers();
  expect(later).toHaveBeenCalledTimes(1);
});
`;

export const LIBRARY = {
  'package.json': JSON.stringify({
    name: 'library',
    version: '1.0.0',
    jest: { preset: 'ts-jest' },
    devDependencies: {
      '@eslint/js': '9',
      '@types/jest': '30',
      eslint: '9',
      jest: '30',
      prettier: '3',
      'ts-jest': '29',
      typescript: '5.8.3',
      'typescript-eslint': '8',
    },
  }),
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      strict: true,
      target: 'es2022',
      module: 'commonjs',
      declaration: true,
      outDir: 'dist',
      esModuleInterop: true,
      skipLibCheck: true,
    },
    include: ['src'],
  }),
  'eslint.config.mjs': `import js from "@eslint/js";
import ts from "typescript-eslint";
export default [js.configs.recommended, ...ts.configs.recommended];
`,
  'src/index.ts': MODULES.map((name) => `export { ${name} } from "./${name}";\n`).join(''),
  ...Object.fromEntries(MODULES.map((name) => [`src/${name}.ts`, moduleSource(name)])),
  ...Object.fromEntries(MODULES.slice(0, 3).map((name) => [`test/${name}.test.ts`, testSource(name)])),
};

export const VITE_APP = {
  'package.json': JSON.stringify({
    name: 'app',
    type: 'module',
    dependencies: { react: '19', 'react-dom': '19' },
    devDependencies: { vite: '7', '@vitejs/plugin-react': '5' },
  }),
  'vite.config.ts': `import react from '@vitejs/plugin-react';
export default { plugins: [react()] };
`,
  'index.html': '<!doctype html><div id="root"></div><script type="module" src="/src/main.tsx"></script>',
  'src/style.css': 'button { color: rebeccapurple }',
  'src/main.tsx': `import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import './style.css';

function Counter({ step }: { step: number }) {
  const [count, setCount] = useState(0);
  return <button onClick={() => setCount(count + step)}>Clicked {count}</button>;
}
createRoot(document.getElementById('root')!).render(<Counter step={1} />);
`,
};

export const EXPRESS_APP = `const express = require('./');
express().use(express.json()).post('/sum', (request, response) => response.json({ sum: request.body.a + request.body.b })).listen(process.env.PORT, '127.0.0.1');
`;

import { rmSync } from 'node:fs';

rmSync('dist/lib', { recursive: true, force: true });

import { expect, test } from 'vitest';
import { FAMILIES } from '../../src/commands/catalog.ts';

test.each(FAMILIES.map((family) => [family.names[0], family]))(
  'the family of %s has what it names',
  async (_, family) => {
    const loaded = Object.values(await family.load()).map(({ name }) => name);
    expect(loaded.sort()).toEqual([...family.names].sort());
  },
);

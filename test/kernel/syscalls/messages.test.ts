// JavaScript in a frame can reach its port, so the kernel must stand any message.
import { expect, test } from 'vitest';
import { checkArguments } from '../../../src/kernel/syscalls/arguments.ts';
import { ProgramChannel } from '../../../src/kernel/syscalls/channel.ts';
import { packParcel, unpackParcel } from '../../../src/kernel/syscalls/parcel.ts';

test.each([
  ['write', [1, 'text', true]],
  ['write', [1, { length: 5 }, true]],
  ['mkdir', [['a'], 0o777]],
  ['chmod', ['a', Number.NaN]],
  ['symlink', ['a', {}]],
  ['patch', [3, [[0, 'text']]]],
  ['spawn', [{ program: 'ls', argv: [{}], env: new Map(), descriptors: [] }]],
  ['runChild', [{ program: 'ls', argv: [], env: { PATH: '/bin' }, stdio: [] }, {}]],
  ['openServer', [3, { host: 'localhost', port: 70_000 }]],
  ['updateView', [null]],
])('%s refuses arguments of the wrong type', (name, args) => {
  expect(() => checkArguments(name, args)).toThrow('Invalid argument');
});

test.each(['constructor', '__proto__', 'nope'])('%s is no call', (name) => {
  expect(() => checkArguments(name, [])).toThrow('Function not implemented');
});

test.each([null, 7, '', [], { doorbell: 1 }, { isSingleUse: true, mailbox: 1 }])(
  'the message %j ends only its program',
  (data) => {
    const port = {};
    const channel = new ProgramChannel({ port, failed: new Promise(() => {}) });
    port.onmessage({ data: { isSingleUse: true, mailbox: {} } });
    port.onmessage({ data });
    expect(() => channel.takeCalls()).toThrow('no system call');
  },
);

test('an answer keeps its bytes and gaps through the mailbox', async () => {
  const answer = { outputs: [undefined, Uint8Array.of(0, 255), new Uint8Array()], limit: Infinity, name: 'é\udc80' };
  expect(unpackParcel(new Uint8Array(await packParcel(answer).arrayBuffer()))).toEqual(answer);
});

// Messages between a process and its child: a line of text each, over a pair of sockets.
import type EventEmitter from 'events/events.js';
import { checkType, codedError, unavailable } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { DescriptorStream } from '../pipes.ts';
import { process } from '../process.ts';
import { fromText, toText } from './serialization.ts';

export function onLines(socket: DescriptorStream, hear: (line: string) => void): void {
  let partial = '';
  socket.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) nextTick(() => hear(line));
  });
}

/** Gives `end` Node's `send`, `disconnect` and `connected`, and the events that go with them. */
export function attachChannel(end: EventEmitter, socket: DescriptorStream, serialization = 'json'): void {
  const [write, read] = serialization === 'advanced' ? [toText, fromText] : [JSON.stringify, JSON.parse];
  const members = {
    connected: true,
    channel: socket,
    send(message: unknown, ...rest: unknown[]): boolean {
      checkType(message !== undefined, 'message', 'string, object, number, or boolean', message);
      if (typeof rest[0] === 'object' && rest[0]) throw unavailable('Sending a handle to another process');
      const done = rest.find((arg) => typeof arg === 'function') as ((error: Error | null) => void) | undefined;
      const failure = channel.connected ? null : codedError('ERR_IPC_CHANNEL_CLOSED', 'Channel closed');
      if (!failure) socket.write(`${write(message)}\n`);
      if (done || failure) nextTick(() => (done ? done(failure) : end.emit('error', failure)));
      return !failure;
    },
    disconnect(): void {
      channel.connected = false;
      socket.end(() => socket.destroy());
    },
  };
  const channel = Object.assign(end, members);
  // A message that comes before anyone listens waits for the first who does.
  const unheard: unknown[] = [];
  function deliver(): void {
    while (unheard.length > 0 && end.listenerCount('message') > 0) end.emit('message', unheard.shift());
  }
  end.on('newListener', (name) => name === 'message' && nextTick(deliver));
  onLines(socket, (line) => {
    unheard.push(read(line));
    deliver();
  });
  socket.on('error', () => {});
  socket.on('end', () => socket.destroy());
  socket.on('close', () => {
    channel.connected = false;
    end.emit('disconnect');
  });
}

/** The socket to the parent. It keeps the program alive only while `end` has a listener for its messages. */
export function openParentSocket(fd: number, end: EventEmitter): DescriptorStream {
  const socket = new DescriptorStream();
  const isHeard = (): boolean => end.listenerCount('message') + end.listenerCount('disconnect') > 0;
  socket._awaitsInput = () => socket._holdsProcess && !socket.destroyed && isHeard();
  socket._open(fd);
  return socket;
}

export const connectToParent = (fd: number, serialization?: string): void =>
  attachChannel(process, openParentSocket(fd, process), serialization);

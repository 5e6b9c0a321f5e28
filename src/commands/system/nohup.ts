import { WRITE } from '../../fs/inode.ts';
import { defineCommand, FOR_APPENDING } from '../../kernel/index.ts';
import { SIGHUP } from '../../kernel/signals.ts';
import { quoteName } from '../../text/quote.ts';
import { OWN_FAILURE, redirect, replaceWith } from '../shared/launch.ts';

export const nohup = defineCommand({
  name: 'nohup',
  summary: 'Run a command that ignores HUP. Output for a terminal goes to nohup.out.',
  usage: 'COMMAND [ARGUMENT]...',
  operands: [1],
  stopAtOperand: true,
  failureStatus: OWN_FAILURE,
  *run(proc, _options, argv) {
    const [input, output, errors] = [0, 1, 2].map((fd) => proc.fds.find(fd)?.terminal !== undefined);
    const path = proc.fs.allows('.', WRITE) ? 'nohup.out' : `${proc.env.get('HOME')}/nohup.out`;
    if (input) yield* redirect(proc, 0, '/dev/null');
    if (output) yield* redirect(proc, 1, path, { ...FOR_APPENDING, mode: 0o600 });
    const changes = [
      input && 'ignoring input',
      output ? `appending output to ${quoteName(path)}` : errors && 'redirecting stderr to stdout',
    ];
    if (input || output || errors) proc.warn(changes.filter(Boolean).join(' and '));
    if (errors) proc.fds.set(2, proc.fds.find(1));
    proc.setDisposition(SIGHUP, 'ignore');
    return yield* replaceWith(proc, argv, `failed to run command ${quoteName(argv[0])}`);
  },
});

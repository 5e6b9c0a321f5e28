import { baseName, resolvePath } from '../../fs/paths.ts';
import { defineCommand } from '../../kernel/index.ts';
import { singleQuote } from '../../text/quote.ts';
import { environmentAt, writeFileWithParents } from './environment.ts';
import { PYTHON_VERSION, SHORT_VERSION } from './layout.ts';

const activateScript = (prefix: string, prompt: string): string => `# Use this file with: source bin/activate

deactivate() {
  if [ -n "\${_OLD_VIRTUAL_PATH:-}" ]; then PATH=$_OLD_VIRTUAL_PATH; fi
  if [ -n "\${_OLD_VIRTUAL_PS1:-}" ]; then PS1=$_OLD_VIRTUAL_PS1; fi
  unset _OLD_VIRTUAL_PATH _OLD_VIRTUAL_PS1 VIRTUAL_ENV VIRTUAL_ENV_PROMPT
  hash -r
  if [ "\${1:-}" != nondestructive ]; then unset -f deactivate; fi
}

deactivate nondestructive
_OLD_VIRTUAL_PATH=$PATH
_OLD_VIRTUAL_PS1=\${PS1:-}
export VIRTUAL_ENV=${singleQuote(prefix)} VIRTUAL_ENV_PROMPT=${singleQuote(prompt)}
export PATH=$VIRTUAL_ENV/bin:$PATH
if [ -z "\${VIRTUAL_ENV_DISABLE_PROMPT:-}" ]; then PS1='(\${VIRTUAL_ENV_PROMPT}) '\${PS1:-}; fi
`;

export const venv = defineCommand({
  name: 'venv',
  summary: 'Make a virtual environment in each directory.',
  usage: '[OPTION]... DIRECTORY...',
  options: {
    clear: { help: 'empty the directory first' },
    prompt: { value: 'TEXT', help: 'show TEXT in the prompt while it is active' },
    systemSitePackages: { help: 'let it see the packages that are installed outside it' },
    withoutPip: { help: 'leave out pip' },
    unneeded: { long: ['symlinks', 'upgrade', 'upgrade-deps'], help: 'always so here' },
  },
  missing: ['--copies'],
  operands: [1],
  usageStatus: 2,
  *run({ fs }, { clear, prompt, systemSitePackages, withoutPip }, directories) {
    for (const directory of directories) {
      const prefix = resolvePath(fs.getcwd(), directory);
      const { packages, scripts } = environmentAt(prefix);
      if (clear && fs.isDirectory(prefix)) for (const name of fs.readdir(prefix)) fs.removeAll(`${prefix}/${name}`);
      fs.mkdirAll(packages);
      const settings = `home = /usr/bin\ninclude-system-site-packages = ${systemSitePackages}\nversion = ${PYTHON_VERSION}\n`;
      fs.writeFile(`${prefix}/pyvenv.cfg`, settings);
      if (!fs.find(`${prefix}/.gitignore`)) fs.writeFile(`${prefix}/.gitignore`, '*\n');
      writeFileWithParents(fs, `${scripts}/activate`, activateScript(prefix, prompt ?? baseName(prefix)));
      for (const name of ['python', 'python3', `python${SHORT_VERSION}`, ...(withoutPip ? [] : ['pip', 'pip3'])]) {
        const target = name.startsWith('pip') ? '/usr/bin/pip' : '/usr/bin/python3';
        if (!fs.find(`${scripts}/${name}`, false)) fs.symlink(target, `${scripts}/${name}`);
      }
    }
  },
});

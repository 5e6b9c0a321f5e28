// Checks the imports between the folders of src/. `npm run lint` runs it, and docs/architecture.md says what each holds.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync, Visitor } from 'vite';

/** A folder may import only from itself and from those before it. */
const LAYERS = [
  'src/text',
  'src/fs',
  'src/kernel',
  'src/shell',
  'src/commands',
  'src/platform',
  'src/guests',
  'src/sandbox',
  'src/webcontainer',
  'src/terminal',
  'src/tools',
  'src/agent',
  'src/cli',
  'web',
];

const layerOf = (path) => LAYERS.findIndex((layer) => path.startsWith(`${layer}/`));

/** Each folder of src/commands/ is a family of commands, except for shared/. */
const familyOf = (path) => /^src\/commands\/(?!shared\/)([^/]+)\//.exec(path)?.[1];

/** Says why one file may not import another, or gives undefined if it may. */
function faultOf(importer, imported) {
  const [own, other] = [layerOf(importer), layerOf(imported)];
  if (other > own) return `${LAYERS[own]} may not import from ${LAYERS[other]}, which comes after it`;
  const family = familyOf(imported);
  if (family && family !== familyOf(importer))
    return `only the ${family} family may import its files: move what others need to src/commands/shared`;
  return undefined;
}

/** The specifiers of all of a file's imports: static and dynamic ones, re-exports, and those of types. */
function importsOf(path) {
  const code = readFileSync(path, 'utf8');
  const { program, errors } = parseSync(path, code);
  if (errors.length > 0) throw new Error(`${path}: ${errors[0].message}`);
  const found = [];
  const note = ({ source }) => {
    const specifier = source?.value ?? source?.quasis?.[0].value.cooked;
    if (specifier) found.push({ specifier, line: code.slice(0, source.start).split('\n').length });
  };
  new Visitor({
    ImportDeclaration: note,
    ImportExpression: note,
    ExportNamedDeclaration: note,
    ExportAllDeclaration: note,
    TSImportType: note,
  }).visit(program);
  return found;
}

function faultsIn(path) {
  if (layerOf(path) < 0) return [`${path}: its folder has no place in the list in config/layers.js`];
  return importsOf(path).flatMap(({ specifier, line }) => {
    const fault = specifier.startsWith('.') && faultOf(path, posix.join(posix.dirname(path), specifier));
    return fault ? [`${path}:${line}: ${fault} ('${specifier}')`] : [];
  });
}

const faults = readdirSync('src', { recursive: true })
  .filter((name) => /\.[cm]?[jt]sx?$/.test(name))
  .flatMap((name) => faultsIn(`src/${name.replaceAll('\\', '/')}`));
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;

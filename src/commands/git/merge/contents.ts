// The merge of one file's versions, by the driver that its attributes name.

import { longNames } from '../../../kernel/command/options.ts';
import type { Task } from '../../../kernel/index.ts';
import { OptionParser } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { singleQuote } from '../../../text/quote.ts';
import { algorithmOf, DIFF_OPTIONS, diffSettings, normalizerOf } from '../diff/options.ts';
import { withTemporaryFiles } from '../diff/patch.ts';
import { markerSizeOf } from '../diff/whitespace.ts';
import { fatal } from '../errors.ts';
import { configuredArguments, withOpposites } from '../options.ts';
import type { Repository } from '../repository.ts';
import { contentsOf, isBinary, linesIn } from '../store/contents.ts';
import { isRegular } from '../store/entries.ts';
import type { Stages } from '../store/index-file.ts';
import { NO_OID } from '../store/objects.ts';
import { attributeOf } from '../work/attributes.ts';
import { toStored, toWorking } from '../work/conversion.ts';
import type { MergeStyle } from './text.ts';
import { mergeLines } from './text.ts';

export interface MergeStrategy extends MergeStyle {
  readonly noRenames?: boolean;
  readonly renameThreshold?: number;
  readonly renormalize?: boolean;
}

export const STRATEGY_OPTIONS = {
  strategy: {
    short: 's',
    value: 'NAME',
    choices: ['ort', 'recursive', 'resolve', 'octopus', 'ours'],
    help: 'merge in this way',
  },
  strategyOption: {
    short: 'X',
    value: 'OPTION',
    repeats: true,
    help: 'ours, theirs, ignore-space-change, no-renames, renormalize and the like',
  },
} as const;

const X_OPTIONS = {
  ours: { group: 'side', help: '' },
  theirs: { group: 'side', help: '' },
  renormalize: { help: '' },
  findRenames: { ...DIFF_OPTIONS.findRenames, long: ['find-renames', 'rename-threshold'] },
  noRenames: DIFF_OPTIONS.noRenames,
  diffAlgorithm: DIFF_OPTIONS.diffAlgorithm,
  patience: DIFF_OPTIONS.patience,
  histogram: DIFF_OPTIONS.histogram,
  ignoreAllSpace: DIFF_OPTIONS.ignoreAllSpace,
  ignoreSpaceChange: DIFF_OPTIONS.ignoreSpaceChange,
  ignoreSpaceAtEol: DIFF_OPTIONS.ignoreSpaceAtEol,
  ignoreCrAtEol: DIFF_OPTIONS.ignoreCrAtEol,
} as const;

/** What the values of `-X` ask for. */
export function strategyOf({ config }: Repository, words: readonly string[]): Omit<MergeStrategy, 'labels'> {
  const parser = new OptionParser(withOpposites(X_OPTIONS));
  const names = Object.entries(withOpposites(X_OPTIONS)).flatMap(([key, spec]) => longNames(key, spec));
  const unknown = words.find((word) => !names.includes(word.split('=')[0]));
  if (unknown !== undefined) throw fatal(`unknown strategy option: -X${unknown}`);
  const { values } = parser.parse([
    ...configuredArguments(config, X_OPTIONS, { renormalize: 'merge.renormalize' }),
    ...words.map((word) => `--${word}`),
  ]);
  const isOff = (config.get('merge.renames') ?? config.get('diff.renames')) === 'false';
  return {
    favor: (['ours', 'theirs'] as const).find((side) => values[side]),
    renormalize: values.renormalize,
    noRenames: values.noRenames || (isOff && values.findRenames === undefined),
    renameThreshold: values.findRenames,
    normalize: normalizerOf(values),
    algorithm: algorithmOf({ ...diffSettings(), ...values }, undefined),
  };
}

/** Runs `merge.NAME.driver`, which leaves its result in the file with our version. */
function runDriver(
  repo: Repository,
  command: string,
  path: string,
  contents: Uint8Array[],
): Task<{ bytes: Uint8Array; clean: boolean }> {
  return withTemporaryFiles(repo, contents, function* ([O, A, B]) {
    const values: Record<string, string> = {
      O,
      A,
      B,
      L: `${markerSizeOf(repo, path)}`,
      P: singleQuote(path),
      '%': '%',
    };
    const status = yield* repo.runShell(
      command.replace(/%([OABLP%])/g, (_, letter: string) => values[letter]),
      [],
      { keepsIndex: true },
    );
    if (status > 128) throw fatal(`failed to execute internal merge for ${path}`);
    return { bytes: repo.fs.readFile(A), clean: status === 0 };
  });
}

/** Merges one file's versions. A binary file cannot be merged, so one side is kept. */
export function* mergeContents(
  repo: Repository,
  path: string,
  stages: Stages,
  style: MergeStrategy,
): Task<{ oid: string; clean: boolean; isBinary?: boolean }> {
  const { objects, config } = repo;
  const driver = attributeOf(repo, path, 'merge') ?? config.get('merge.default');
  const command = typeof driver === 'string' && config.get(`merge.${driver}.driver`);
  const contents = yield* contentsOf(objects, stages);
  for (const [at, entry] of style.renormalize ? stages.entries() : [])
    if (entry) contents[at] = concatBytes(yield* toStored(repo, path, [yield* toWorking(repo, path, entry)], false));
  const areFiles = stages.every((entry) => !entry || isRegular(entry));
  if (command && areFiles) {
    const { bytes, clean } = yield* runDriver(repo, command, path, contents);
    return { oid: yield* objects.write('blob', [bytes]), clean };
  }
  if (driver === false || driver === 'binary' || !areFiles || contents.some(isBinary))
    return {
      oid: stages[style.favor === 'theirs' ? 2 : 1]?.oid ?? NO_OID,
      clean: !!style.favor,
      isBinary: !style.favor && areFiles,
    };
  const conflictStyle = style.conflictStyle ?? config.get('merge.conflictStyle');
  if (conflictStyle && !/^(merge|z?diff3)$/.test(conflictStyle))
    throw fatal(`unknown style '${conflictStyle}' given for 'merge.conflictstyle'`);
  const { text, conflicts } = yield* mergeLines(yield* linesIn(objects, contents), {
    ...style,
    conflictStyle,
    favor: driver === 'union' ? driver : style.favor,
    markerSize: markerSizeOf(repo, path) + (style.markerSize ?? 0),
  });
  return { oid: yield* objects.write('blob', text), clean: conflicts === 0 };
}

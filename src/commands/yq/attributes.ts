// What a node has besides its value. Each can be read, as in `.a | style`, and set, as in `.a style="double"`.
import { isScalar, type Scalar } from 'yaml';
import { CommandError } from '../../kernel/index.ts';
import { readDocuments } from './formats.ts';
import { type NodePlace, scalar, tagOf, textOf, type YamlNode } from './nodes.ts';

interface Attribute {
  get(place: NodePlace): string;
  set(place: NodePlace, text: string): void;
}

const STYLES: Record<string, Scalar.Type> = {
  double: 'QUOTE_DOUBLE',
  single: 'QUOTE_SINGLE',
  literal: 'BLOCK_LITERAL',
  folded: 'BLOCK_FOLDED',
};

const comment = (
  field: 'comment' | 'commentBefore',
  holder: (place: NodePlace) => Pick<YamlNode, 'comment' | 'commentBefore'>,
): Attribute => ({
  get: (place) => holder(place)[field]?.replace(/^ /gm, '') ?? '',
  set(place, text) {
    holder(place)[field] = text ? text.replace(/^/gm, ' ') : undefined;
  },
});

const outermost = (place: NodePlace): Pick<YamlNode, 'comment' | 'commentBefore'> =>
  (place.isRoot && place.source.document) || place.node;
const lineComment = comment('comment', ({ node }) => node);
const commentAbove = comment('commentBefore', ({ node }) => node);
const headComment: Attribute = {
  get: (place) =>
    (place.isRoot && place.source.header.match(/(?<=^# ?)(?! ).*/gm)?.join('\n')) || commentAbove.get(place),
  set(place, text) {
    if (place.isRoot) place.source.header = text && `${text.replace(/^/gm, '# ')}\n`;
    else commentAbove.set(place, text);
  },
};

const tag: Attribute = {
  get: ({ value }) => tagOf(value),
  set(place, text) {
    const { value } = place;
    if (!text.startsWith('!!')) value.tag = text || undefined;
    else if (tagOf(value) !== text) {
      const node = text === '!!str' ? scalar(textOf(value)) : readDocuments(textOf(value))[0].value;
      if (tagOf(node) !== text) throw new CommandError(`cannot make ${text} of '${textOf(value)}'`);
      place.assign(node);
    }
  },
};

export const ATTRIBUTES: Record<string, Attribute | undefined> = {
  tag,
  type: tag,
  line_comment: lineComment,
  head_comment: headComment,
  foot_comment: comment('comment', outermost),
  comments: {
    get: lineComment.get,
    set(place, text) {
      for (const holder of [place.node, outermost(place)]) {
        holder.comment = undefined;
        holder.commentBefore = undefined;
      }
      headComment.set(place, '');
      lineComment.set(place, text);
    },
  },
  anchor: {
    get: ({ value }) => value.anchor ?? '',
    set({ value }, text) {
      value.anchor = text || undefined;
    },
  },
  style: {
    get({ value }) {
      if (!isScalar(value)) return value.flow ? 'flow' : '';
      return Object.keys(STYLES).find((name) => STYLES[name] === value.type) ?? '';
    },
    set({ value }, text) {
      if (text && text !== 'flow' && !STYLES[text]) throw new CommandError(`unknown style ${text}`);
      if (!isScalar(value)) value.flow = text === 'flow';
      else Object.assign(value, { type: STYLES[text], value: STYLES[text] ? textOf(value) : value.value });
    },
  },
};

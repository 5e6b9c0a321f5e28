// Markdown becomes elements, never HTML: a model's tags stay text, and its images are not fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, JSX } from 'preact';
import { isLocalhost, type Preview } from '../preview/preview.ts';

/** Only the entity itself is parsed as HTML, never the text around it. */
const withoutEntities = (text: string): string =>
  text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent ?? entity,
  );

const renderAll = (tokens: readonly Token[] = []): ComponentChildren[] =>
  tokens.map((token) => renderToken(token as MarkedToken));

const link = (href: string, children: ComponentChildren): ComponentChildren =>
  /^https?:\/\//i.test(href) ? (
    <a href={withoutEntities(href)} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    children
  );

const cells = (row: readonly Tokens.TableCell[], Cell: 'th' | 'td'): JSX.Element => (
  <tr>
    {row.map(({ tokens, align }, column) => (
      <Cell key={column} style={{ textAlign: align ?? 'left' }}>
        {renderAll(tokens)}
      </Cell>
    ))}
  </tr>
);

function renderToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p>{renderAll(token.tokens)}</p>;
    case 'heading':
      return <h3>{renderAll(token.tokens)}</h3>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return <token.type>{renderAll(token.tokens)}</token.type>;
    case 'hr':
    case 'br':
      return <token.type />;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{renderAll(token.items)}</ol>
      ) : (
        <ul>{renderAll(token.items)}</ul>
      );
    case 'list_item':
      return <li>{renderAll(token.tokens)}</li>;
    case 'table':
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that
        <div class="table" tabIndex={0}>
          <table>
            <thead>{cells(token.header, 'th')}</thead>
            <tbody>{token.rows.map((row) => cells(row, 'td'))}</tbody>
          </table>
        </div>
      );
    case 'link':
      return link(token.href, renderAll(token.tokens));
    case 'image':
      return link(token.href, `[image: ${token.text}]`);
    case 'text':
      return token.tokens ? renderAll(token.tokens) : withoutEntities(token.raw);
    case 'escape':
      return token.text;
    case 'space':
    case 'def':
      return null;
    default:
      return token.raw;
  }
}

export function Markdown({ text, preview }: { text: string; preview: Preview }): JSX.Element {
  // The agent's localhost is the sandbox's, not the person's machine.
  const showLocalLink = (event: MouseEvent): void => {
    const href = (event.target as Element).closest('a')?.href;
    if (!href || !isLocalhost(href)) return;
    event.preventDefault();
    preview.open(href);
  };
  return (
    <div class="markdown" onClickCapture={showLocalLink}>
      {renderAll(Lexer.lex(text))}
    </div>
  );
}

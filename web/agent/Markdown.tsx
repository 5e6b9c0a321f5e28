// Markdown becomes elements, never HTML: a model's tags stay text, and its images are not fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, JSX } from 'preact';

const all = (tokens: readonly Token[] = []): ComponentChildren[] => tokens.map((token) => one(token as MarkedToken));

const link = (href: string, children: ComponentChildren): ComponentChildren =>
  /^https?:\/\//i.test(href) ? (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    children
  );

const cells = (row: readonly Tokens.TableCell[], Cell: 'th' | 'td'): JSX.Element => (
  <tr>
    {row.map(({ tokens, align }, column) => (
      <Cell key={column} style={{ textAlign: align ?? 'left' }}>
        {all(tokens)}
      </Cell>
    ))}
  </tr>
);

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return <h3>{all(token.tokens)}</h3>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return <token.type>{all(token.tokens)}</token.type>;
    case 'hr':
    case 'br':
      return <token.type />;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>;
    case 'list_item':
      return <li>{all(token.tokens)}</li>;
    case 'table':
      return (
        <table>
          <thead>{cells(token.header, 'th')}</thead>
          <tbody>{token.rows.map((row) => cells(row, 'td'))}</tbody>
        </table>
      );
    case 'link':
      return link(token.href, all(token.tokens));
    case 'image':
      return link(token.href, `[image: ${token.text}]`);
    case 'text':
    case 'escape':
      return 'tokens' in token && token.tokens ? all(token.tokens) : token.text;
    case 'space':
    case 'def':
      return null;
    default:
      return token.raw;
  }
}

export const Markdown = ({ text }: { text: string }): JSX.Element => <>{all(Lexer.lex(text))}</>;

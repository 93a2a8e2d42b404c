import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { builtFile } from '../../worker/home/files.js';

export interface PageDocument {
  html: string;
  /** The content security policy: nothing runs or loads but what the document came with. */
  policy: string;
}

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#2458d3"/><path d="M4 14c2.5-7 5.5-7 8-2s5.5 5 8-2" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/></svg>',
);

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** The page as one file. `frozen` holds the answers to all its requests, for a page that has no server. */
export async function pageDocument(title: string, frozen?: Record<string, unknown>): Promise<PageDocument> {
  const asset = (name: string): Promise<string> => readFile(builtFile(`client/page/${name}`), 'utf8');
  const [script, style] = await Promise.all([asset('ui.js'), asset('ui.css')]);
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    ...(frozen ? [] : ["connect-src 'self'"]),
  ].join('; ');
  const data = frozen && JSON.stringify(frozen).replaceAll('<', '\\u003c');
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<title>${title.replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`)}</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${style}</style>
<div id="page"></div>
<noscript>This page needs JavaScript. In a terminal, <code>wave spine</code> prints the same record.</noscript>
${data ? `<script type="application/json" id="frozen">${data}</script>` : ''}
<script>${script}</script>
</html>
`;
  return { html, policy };
}

import { hash } from 'node:crypto';
import { KINDS } from '../../../core/blocks.ts';
import { attentionLine } from '../../../core/xray.ts';
import type { RunXray } from '../../../operations/xray.ts';
import STYLE from './page.css?raw';
import BODY from './page.html?raw';
import SCRIPT from './page.js?raw';

/** One file that loads nothing. The run is in it only as JSON, which the script shows as text. */
export function pageOf(xray: RunXray, firstShown: number | undefined): string {
  const requests = xray.requests.map((one) => ({ ...one, attention: attentionLine(one.window) }));
  const data = JSON.stringify({ ...xray, requests, kinds: KINDS, firstShown });
  const policy = [
    "default-src 'none'",
    `style-src ${sourceOf(STYLE)}`,
    `script-src ${sourceOf(SCRIPT)}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Context x-ray</title>
<style>${STYLE}</style>
${BODY}
<script type="application/json" id="data">${data.replaceAll('<', '\\u003c')}</script>
<script type="module">${SCRIPT}</script>
</html>
`;
}

function sourceOf(text: string): string {
  return `'sha256-${hash('sha256', text, 'base64')}'`;
}

/** The view, as a conversation and the first-start walk see it. */

import type { Front } from '../../operations/session/types.ts';
import type { Interview } from '../../operations/setup/index.ts';
import { oneLine } from '../cli/status-line.ts';
import { plain, verdict } from './blocks.ts';
import { decide, withWholeDiff } from './requests.ts';
import { dim, red } from './style.ts';
import type { View } from './view.ts';

export function frontOf(view: View): Front & Interview {
  const { transcript, screen } = view;
  return {
    env: process.env,
    cwd: process.cwd(),

    onEntry(entry) {
      transcript.onEntry(entry);
      screen.requestRender();
    },
    onProgress(progress) {
      transcript.onProgress(progress);
      screen.requestRender();
    },
    onResult(result) {
      transcript.rest();
      transcript.add(verdict(result));
    },
    onSwitched(past) {
      screen.print((width) => ['', dim('═'.repeat(width))]);
      transcript.replay(past);
    },
    onStatus: (standing) => view.showStanding(standing),
    onDownload: (label, done, total) =>
      view.showHint(
        `${oneLine(label)}: ${Math.round(done / 1e6)} of ${Math.round(total / 1e6)} MB`,
      ),
    tell: (text: string, tone?: 'error') => transcript.add(plain(text, tone && red)),

    async decide(request, signal) {
      transcript.addRequest(await withWholeDiff(request));
      return decide(request, (question) => view.ask(question, signal));
    },
    async choose(title, choices) {
      // An offer may come while the next message is being typed.
      const outcome = await view.ask({ title, choices, isSudden: !view.prompt.isEmpty });
      return typeof outcome === 'number' ? outcome : undefined;
    },
    async consent(title) {
      const choices = [
        { label: 'No', words: ['n'] },
        { label: 'Yes', words: ['y'] },
      ];
      return (await view.ask({ title, choices, isSudden: true })) === 1;
    },
    async input(title, options) {
      const outcome = await view.ask({ title, choices: [], isSecret: options?.secret });
      return typeof outcome === 'string' ? outcome : undefined;
    },
  };
}

import { gistOf } from '../../core/gist.ts';
import { count, describeCost } from '../../core/limits.ts';
import { type Activity, foldOf } from '../../operations/activity.ts';
import type { Paint } from './output.ts';
import { oneLine } from './status-line.ts';

/** One line for people (the plan has its own), or none where the activity is not worth one. */
export function lineFor(activity: Activity, paint: Paint): string | undefined {
  switch (activity.type) {
    case 'user':
      return `> ${oneLine(activity.text)}`;
    case 'text':
      return paint('dim', `  ${oneLine(activity.text, 200)}`);
    case 'note':
      return /^(Warning|Not done)/.test(activity.text)
        ? paint('yellow', `! ${oneLine(activity.text.split(/\n|, and /)[0] ?? '')}`)
        : undefined;
    case 'plan': {
      const lines = activity.text.split('\n').filter((line) => line.trim() !== '');
      return ['≡ plan', ...lines.map((line) => oneLine(line, 200))].join('\n      ');
    }
    case 'progress': {
      const lines = activity.text.split('\n').map((line) => oneLine(line, 300));
      return `≡ ${lines.join('\n    ')}`;
    }
    case 'round':
      return `≡ round ${activity.round} ${paint('dim', `(${oneLine(activity.reason)})`)}`;
    case 'compacted':
      return paint('dim', `≡ compacted: ${oneLine(activity.reason)}`);
    case 'call': {
      const fold = foldOf(activity.id);
      if (fold) return fold.line && paint('dim', fold.line);
      if (activity.tool === 'plan') return undefined;
      return `→ ${oneLine(`${activity.tool} ${gistOf(activity.input)}`)}`;
    }
    case 'call_result': {
      if (activity.error === undefined || foldOf(activity.id)) return undefined;
      const message = /^message: (.*)/m.exec(activity.text)?.[1] ?? '';
      return paint('yellow', `  ${oneLine(`${activity.error}: ${message}`)}`);
    }
    case 'evidence': {
      const when = activity.when === 'baseline' ? 'before the work' : 'after the work';
      const mark = activity.held ? paint('green', '✓') : paint('red', '✗');
      return `${mark} ${oneLine(activity.subject)} ${paint('dim', `(${when})`)}`;
    }
    case 'child': {
      const { run, label, status = 'working', steps = 0, usage } = activity;
      const spent = usage ? ` · ${count(steps, 'step')} · ${describeCost(usage.cost)}` : '';
      return `⇢ ${oneLine(label)}: ${status} ${paint('dim', `(${run}${spent})`)}`;
    }
    case 'wait':
      return `? ${oneLine(activity.text)}`;
    case 'answer': {
      const decision = activity.approved ? 'approved' : 'denied';
      const verb = activity.approved === undefined ? 'answered' : decision;
      return `> ${oneLine(`${activity.by} ${verb}${activity.text ? `: ${activity.text}` : ''}`)}`;
    }
  }
}

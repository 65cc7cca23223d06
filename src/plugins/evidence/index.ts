import type {
  FileEvidence,
  OpinionEvidence,
  Plugin,
  QuotesEvidence,
  RunEvidence,
  SchemaEvidence,
} from '../../api.ts';

/**
 * The general kinds of evidence. Each one's work loads when it is first needed. `unvetted` are the
 * checks of a project that is not trusted.
 */
export const evidence =
  (unvetted: readonly RunEvidence[]): Plugin =>
  (host) => {
    // A goal asks as its first context opens, while the user is still there.
    host.system(async (run) => {
      for (const check of run.charter.goal ? unvetted : [])
        await (await import('./vetting.ts')).vet(check, unvetted, run);
      return [];
    });

    host.evidence<RunEvidence>({
      kind: 'run',
      costly: true,
      describe: ({ subject, cwd }) => `\`${subject}\` exits 0${cwd ? ` in ${cwd}` : ''}`,
      check: async (one, run) => (await import('./run.ts')).checkRun(one, run, unvetted),
    });

    host.evidence<FileEvidence>({
      kind: 'file',
      describe: ({ subject, contains }) =>
        `${subject} exists and ${contains ? `contains "${contains}"` : 'is not empty'}`,
      check: async (one, run) => (await import('./file.ts')).checkFile(one, run.cwd),
    });

    host.evidence<SchemaEvidence>({
      kind: 'schema',
      describe: async (one, cwd) => (await import('./schema.ts')).describeSchema(one, cwd),
      check: async (one, run) => (await import('./schema.ts')).checkSchema(one, run),
    });

    host.evidence<QuotesEvidence>({
      kind: 'quotes',
      describe: async (one, cwd) =>
        one.footnotes
          ? (await import('./footnotes.ts')).describeFootnotes(one)
          : (await import('./quotes.ts')).describeQuotes(one, cwd),
      check: async (one, run) =>
        one.footnotes
          ? (await import('./footnotes.ts')).checkFootnotes(one, run)
          : (await import('./quotes.ts')).checkQuotes(one, run),
    });

    host.evidence<OpinionEvidence>({
      kind: 'judge',
      costly: true,
      describe: ({ subject }) => `a reviewer agrees: ${subject}`,
      check: async (one, run) => (await import('./judge.ts')).checkJudge(one, run),
    });

    host.evidence<OpinionEvidence>({
      kind: 'human',
      describe: ({ subject }) => `the user agrees: ${subject}`,
      check({ subject }, run) {
        // The step is part of the key, so an approval is of this answer and no later one.
        const key = `human ${run.step} ${subject}`;
        // Nobody has seen a child's answer yet.
        const asked = run.charter.parent ? `${subject}\n\n${run.answer}`.trim() : subject;
        const { approved = false, text, by } = run.ask({ key, kind: 'approval', text: asked });
        const verdict = `${approved ? 'Approved' : 'Denied'} by ${by}`;
        return { held: approved, output: text ? `${verdict}: ${text}` : `${verdict}.` };
      },
    });
  };

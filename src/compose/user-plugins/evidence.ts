import { type Evidence, PLUGIN_KIND } from '../../core/contract.ts';
import { InputError, ModelError, messageOf, StoreError } from '../../core/errors.ts';
import { textOf } from '../../core/messages.ts';
import type { PluginEvidence } from '../../core/plugin-ports.ts';
import type { EvidenceKind } from '../../runtime/slots.ts';
import { LONGEST_ANSWER, limitOf, Overdue, within } from './time-limit.ts';

/** The built-in kinds that a plugin of the same name takes over. `run` and `human` ask people. */
const REPLACEABLE = ['file', 'schema', 'quotes', 'scenarios', 'mutation', 'judge'];

/** A kind of a plugin's, in the shape of the built-in ones. */
export function evidenceKindOf(given: PluginEvidence, plugin: string): EvidenceKind {
  const { name, judge } = given;
  const limit = limitOf(given);
  const failure = (error: unknown): string =>
    `The evidence "${name}" of the plugin "${plugin}" failed: ${messageOf(error)}`;
  return {
    kind: REPLACEABLE.includes(name) ? name : PLUGIN_KIND + name,
    judge,
    costly: judge === 'model',
    describe: (evidence) =>
      within(LONGEST_ANSWER, () => given.describe(itemOf(evidence))).catch((error: unknown) => {
        throw new InputError(failure(error));
      }),
    async check(evidence, run) {
      async function consult(text: string): Promise<string> {
        if (judge !== 'model') throw new Error("To consult a model, it must say judge: 'model'.");
        const prompt = { system: '', tools: [], messages: [{ role: 'user', text } as const] };
        return textOf((await run.consult('judge', prompt)).parts);
      }
      try {
        const { cwd, answer } = run;
        const found = await within(limit, (late) => {
          const signal = AbortSignal.any([run.signal, late]);
          return given.check(itemOf(evidence), { cwd, answer, signal, consult });
        });
        if (typeof found?.held !== 'boolean')
          throw new Error('Its "check" must give { held: true } or { held: false, output: "…" }.');
        const output = found.output === undefined ? undefined : `${found.output}`;
        return { held: found.held, output, ...(judge === 'model' && { isOpinion: true }) };
      } catch (error) {
        if (error instanceof Overdue) return { held: false, output: failure(error) };
        if (error instanceof ModelError || error instanceof StoreError) throw error;
        throw new InputError(failure(error));
      }
    },
  };
}

function itemOf(evidence: Evidence): Parameters<PluginEvidence['check']>[0] {
  const { kind, subject, ...options } = structuredClone(evidence);
  return kind === 'plugin'
    ? { subject, with: {}, ...options }
    : { subject, of: 'of' in options ? options.of : undefined, with: options };
}

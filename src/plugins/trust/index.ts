import type { Plugin } from '../../api.ts';

export interface TrustRecord {
  /** Whether the project is trusted as it stands now. */
  stands(): Promise<boolean>;
  renew(): Promise<void>;
}

/** A change whose exact content the user approved is their own, and doesn't end their trust. */
export const keepTrust =
  (trust: TrustRecord): Plugin =>
  (host) => {
    let stood = false;
    host.beforeWrite(async (_run, call) => {
      // What a command writes is not known beforehand, so nobody has approved that.
      const wasSeen = call?.approved === true && call.touches.every(({ kind }) => kind === 'write');
      stood = wasSeen && (await trust.stands());
    });
    host.afterWrite(async () => {
      if (stood) await trust.renew();
    });
  };

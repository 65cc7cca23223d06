export interface Finding {
  readonly name: 'config' | 'model' | 'key' | 'window' | 'sandbox' | 'store' | 'mcp' | 'crash';
  /** `unknown`: it could not be looked at, since something else is broken. */
  readonly status: 'ok' | 'warning' | 'broken' | 'unknown';
  readonly text: string;
  /** Absent where the text already holds it. */
  readonly fix?: string;
}

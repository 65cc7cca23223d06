export interface Secrets {
  /** Whether a command needs a grant to have this variable. */
  readonly isSecret: (name: string) => boolean;
  /** Replaces each known value, and its usual encodings, by `[secret:NAME]`. */
  readonly mask: (text: string) => string;
  /**
   * For text that comes in pieces: how much of it can be masked and passed on now.
   * What follows may be the start of a secret, and has to wait for the next piece.
   */
  readonly safeLength: (text: string) => number;
  /** The length of the longest text that `mask` replaces. */
  readonly longest: () => number;
  /** The names that `mask` can put in a text. */
  readonly names: () => string[];
  /** Masks one more value from now on, such as a token that has just been issued. */
  readonly add: (name: string, value: string) => void;
  /** Makes these variables secret, whatever they are called. */
  readonly withhold: (names: readonly string[]) => void;
}

type Environment = Readonly<Record<string, string | undefined>>;

/** One way to write a secret. */
interface Form {
  readonly name: string;
  readonly text: string;
}

interface Span {
  readonly name: string;
  readonly start: number;
  end: number;
}

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|TOKEN(?!S|I[SZ])|(API|ACCESS|PRIVATE)_?KEY|_(KEYS?|PWD|PAT|PASS|AUTH|COOKIE|DSN)(_\d+)?$|(API|AUTH|ACCESS)_TOKENS|WEBHOOK_URL|AUTHORIZATION|CONNECTION_STRING/;
/** Names that tell where a secret is or how it is used, and keys that open nothing. */
const SETTING_NAME =
  /_(FILE|PATH|DIR|SOCK|HELPER|STORE|BACKEND|PROVIDER|NAME|TYPE|ENDPOINT|LIMIT|COUNT|BUDGET|LENGTH|TTL|TIMEOUT|EXPIRY|ENABLED)$|(TOKEN|SECRETS?)_UR[IL]$|(PUBLIC|PUBLISHABLE|CACHE|SORT|PRIMARY|PARTITION|GPG)_KEYS?$|^GIT_CONFIG_KEY_/;
const SETTING_VALUE = /^(true|false|yes|no|on|off|0|1)?$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@|[?&;]password=([^\s&;]+)/gi;
const PLACEHOLDER =
  /^(test(ing)?|dummy|fake|mock|example|sample|none|not|no|needed|required|your|my|api|key|token|secret|password|here|changeme|placeholder|sk|x|[-_ ])+$/i;
const SHORTEST = 6;

export interface MoreSecrets {
  /** Variables from files such as .env. */
  readonly inFiles?: readonly (readonly [name: string, value: string])[];
  /** Keys that Waymark keeps in its home. */
  readonly stored?: readonly string[];
  /** Text that is no secret, whatever a variable says: the workspace's path, for one. */
  readonly known?: string;
}

/** `extra` names variables that are secret whatever they are called. */
export function findSecrets(
  env: Environment,
  extra: readonly string[] = [],
  { inFiles = [], stored = [], known: plain = '' }: MoreSecrets = {},
): Secrets {
  const named = new Set(extra);
  const hasSecretName = (name: string) => named.has(name) || soundsSecret(name, env[name]);
  const valuesOf = (name: string): string[] => {
    const value = env[name]?.trim() ?? '';
    return hasSecretName(name) ? [value, ...passwordsIn(value)] : passwordsIn(value);
  };

  let known: Form[] | undefined;
  const forms = (): Form[] => {
    known ??= [
      ...Object.keys(env).flatMap((name) => formsOf(name, valuesOf(name))),
      ...formsOf('STORED_KEY', stored),
      ...inFiles.flatMap(([name, value]) => formsOf(name, secretsInFile(name, value))),
    ].filter(({ text }) => !plain.includes(text));
    return known;
  };

  return {
    isSecret: (name) => valuesOf(name).length > 0,
    mask: (text) => replace(text, spansOf(forms(), text)),
    safeLength: (text) => safeLength(forms(), text),
    names: () => forms().map(({ name }) => name),
    add(name, value) {
      const isNew = ({ text }: Form): boolean =>
        !plain.includes(text) && !forms().some((form) => form.text === text);
      forms().push(...formsOf(name, [value, ...passwordsIn(value)]).filter(isNew));
    },
    withhold(names) {
      for (const name of names) named.add(name);
      forms().push(...names.flatMap((name) => formsOf(name, valuesOf(name))));
    },
    longest: () => Math.max(0, ...forms().map((form) => form.text.length)),
  };
}

function soundsSecret(name: string, value: string | undefined): boolean {
  const upper = name.toUpperCase();
  if (!SECRET_NAME.test(upper) || SETTING_NAME.test(upper)) return false;
  return value === undefined || !SETTING_VALUE.test(value);
}

/** A project's .env often holds words, such as its own name, that also stand all over its code. */
function secretsInFile(name: string, value: string): string[] {
  const values = [...(soundsSecret(name, value) ? [value] : []), ...passwordsIn(value)];
  return values.filter((secret) => secret.length >= 16 || /\d/.test(secret));
}

function passwordsIn(value: string): string[] {
  if (!value.includes('://')) return [];
  return [...value.matchAll(URL_PASSWORD)].flatMap((match) => {
    const password = match[1] ?? match[2] ?? '';
    return [password, percentDecoded(password)];
  });
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Masking `postgres` or `/home/me/key.json` would mangle text that gives nothing away. */
function isOrdinary(value: string): boolean {
  if (value.length < SHORTEST) return true;
  const isWord = /^([A-Za-z][a-z]{0,10}|[A-Z]{1,11}|\d{1,8})$/.test(value);
  const isPath = /^(~?(\/[a-z\d._-]{1,24})+|~?\/[\w ./-]+\.\w{1,5}|[A-Z]:\\.*)$/.test(value);
  return isWord || isPath || PLACEHOLDER.test(value.replace(/\d{1,4}$/, ''));
}

function formsOf(name: string, values: readonly string[]): Form[] {
  const texts = values.filter((value) => !isOrdinary(value)).flatMap(encodings);
  return [...new Set(texts)].map((text) => ({ name, text }));
}

function encodings(value: string): string[] {
  const inUrl = encodeURIComponent(value.toWellFormed());
  return [
    value,
    value.replaceAll('\r\n', '\n'),
    JSON.stringify(value).slice(1, -1),
    inUrl,
    inUrl.replaceAll('%20', '+'),
    ...base64Forms(value, 'base64'),
    ...base64Forms(value, 'base64url'),
    ...longLines(value),
  ];
}

/** Alone, and at each of the three offsets that it can have in a longer text, as in `user:secret`. */
function base64Forms(value: string, encoding: 'base64' | 'base64url'): string[] {
  const embedded = [0, 1, 2].map((offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + value);
    const start = Math.ceil((offset * 4) / 3);
    return bytes.toString(encoding).slice(start, Math.floor((bytes.length * 4) / 3));
  });
  // The `base64` program breaks its lines at 76 characters.
  const wrapped = embedded.slice(0, 1).map((text) => text.replace(/.{76}(?=.)/g, '$&\n'));
  return [Buffer.from(value).toString(encoding), ...embedded, ...wrapped];
}

/** The body of a private key is secret line by line, however it is indented or numbered. */
function longLines(value: string): string[] {
  return value.split(/\r?\n/).filter((line) => /^[\w+/=]{32,}$/.test(line));
}

/** Where secrets stand, in order. Those that overlap are one span, so no part of either shows. */
function spansOf(forms: readonly Form[], text: string): Span[] {
  const found: Span[] = [];
  for (const { name, text: secret } of forms) {
    for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + 1)) {
      found.push({ name, start: at, end: at + secret.length });
    }
  }
  found.sort((a, b) => a.start - b.start || b.end - a.end);

  const spans: Span[] = [];
  for (const span of found) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return spans;
}

function replace(text: string, spans: readonly Span[]): string {
  let masked = '';
  let from = 0;
  for (const { name, start, end } of spans) {
    masked += `${text.slice(from, start)}[secret:${name}]`;
    from = end;
  }
  return masked + text.slice(from);
}

function safeLength(forms: readonly Form[], text: string): number {
  const cut = Math.min(text.length, ...forms.map((form) => unfinishedAt(form.text, text)));
  if (cut === text.length) return cut;
  const split = spansOf(forms, text).find(({ start, end }) => start < cut && cut < end);
  return split?.start ?? cut;
}

/** Where the text ends in only the first part of a secret, or else the text's length. */
function unfinishedAt(secret: string, text: string): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, text.length - secret.length + 1);
  while (at !== -1 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at === -1 ? text.length : at;
}

import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync } from 'node:fs';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { dirname } from 'node:path';
import type { Environment } from '../choice.ts';

/** A file on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export interface HubFile {
  readonly url: URL;
  readonly size: number;
  /** The hub's name for the content: the SHA-256 of a large file. */
  readonly etag: string;
}

export interface Transfer {
  readonly env: Environment;
  /** Milliseconds of silence after which an attempt is given up. */
  readonly stallTimeout?: number;
  readonly onProgress?: (done: number, total: number) => void;
}

const STALL_TIMEOUT = 60_000;
const MOST_REDIRECTS = 10;
const MOST_FRUITLESS_ATTEMPTS = 3;
const PROGRESS_STEPS = 1000;

/** `path` is `OWNER/REPOSITORY/FILE`. */
export async function findOnHub(path: string, transfer: Transfer): Promise<HubFile> {
  const [owner, repository, ...file] = path.split('/').map(encodeURIComponent);
  const url = new URL(
    `${endpoint(transfer.env)}/${owner}/${repository}/resolve/main/${file.join('/')}`,
  );
  const { headers } = (await request('HEAD', url, {}, transfer)).resume();
  const size = Number(headers['x-linked-size'] ?? headers['content-length']);
  if (!(size > 0)) throw new Error(`${url.host} did not give the file's size.`);
  const etag = String(headers['x-linked-etag'] ?? headers.etag ?? size);
  return { url, size, etag: etag.replace(/^W\/|\W/g, '') };
}

/** Goes on from where an earlier try stopped. The file appears at `path` whole and checked, or not at all. */
export async function download(file: HubFile, path: string, transfer: Transfer): Promise<void> {
  // Named for its content, so that the halves of two versions are never joined.
  const partial = `${path}.${file.etag.slice(0, 16)}.part`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await fill(file, partial, transfer);
    if (!(await isIntact(file, partial))) {
      await rm(partial);
      throw new Error('The file arrived damaged, and was discarded.');
    }
    await rename(partial, path);
  } catch (error) {
    const anotherProcessFinished = existsSync(path);
    if (!anotherProcessFinished) throw error;
  }
}

async function fill(file: HubFile, partial: string, transfer: Transfer): Promise<void> {
  let have = await sizeOf(partial);
  let fruitless = 0;
  while (have < file.size) {
    const failure: unknown = await fetchRest(file, partial, have, transfer).catch((error) => error);
    const before = have;
    have = await sizeOf(partial);
    fruitless = have > before ? 0 : fruitless + 1;
    if (fruitless === MOST_FRUITLESS_ATTEMPTS) throw failure ?? new Error('The file ended early.');
  }
}

async function fetchRest(
  file: HubFile,
  partial: string,
  have: number,
  transfer: Transfer,
): Promise<void> {
  // Each byte is written at its own position, so two processes can share the partial file.
  const output = await open(partial, constants.O_WRONLY | constants.O_CREAT);
  try {
    const range = have > 0 ? { range: `bytes=${have}-` } : undefined;
    const response = await request('GET', file.url, range ?? {}, transfer);
    let position = response.statusCode === 206 ? have : 0;
    let shown = -1;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      if (position + chunk.length > file.size) throw new Error('The file is larger than stated.');
      await output.write(chunk, 0, chunk.length, position);
      position += chunk.length;
      const step = Math.floor((position / file.size) * PROGRESS_STEPS);
      if (step > shown) transfer.onProgress?.(position, file.size);
      shown = step;
    }
  } finally {
    await output.close();
  }
}

async function isIntact({ etag }: HubFile, path: string): Promise<boolean> {
  if (!/^[0-9a-f]{64}$/.test(etag)) return true;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex') === etag;
}

async function sizeOf(path: string): Promise<number> {
  return existsSync(path) ? (await stat(path)).size : 0;
}

function endpoint(env: Environment): string {
  return (env.HF_ENDPOINT?.trim() || 'https://huggingface.co').replace(/\/+$/, '');
}

/** Follows redirects, except the one with which the hub describes a large file to a HEAD. */
async function request(
  method: 'GET' | 'HEAD',
  first: URL,
  headers: Readonly<Record<string, string>>,
  transfer: Transfer,
): Promise<IncomingMessage> {
  const token = transfer.env.HF_TOKEN?.trim();
  let url = first;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    // The token is for the hub, and not for the storage that it redirects to.
    const login = token && url.origin === first.origin && { authorization: `Bearer ${token}` };
    const response = await send(method, url, { ...headers, ...login }, transfer);
    const { statusCode = 0, headers: answer } = response;
    const isDescription = method === 'HEAD' && statusCode < 400 && 'x-linked-size' in answer;
    if (statusCode < 300 || isDescription) return response;
    response.destroy();
    if (statusCode >= 400 || !answer.location)
      throw new Error(`${url.host} answered ${statusCode}.`);
    url = new URL(answer.location, url);
  }
  throw new Error(`${first.host} redirects without end.`);
}

function send(
  method: string,
  url: URL,
  headers: http.OutgoingHttpHeaders,
  { env, stallTimeout: timeout = STALL_TIMEOUT }: Transfer,
): Promise<IncomingMessage> {
  const client = url.protocol === 'https:' ? https : http;
  const agent = new client.Agent({ proxyEnv: env, timeout });
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const outgoing = client.request(url, { method, headers, agent, timeout }, (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    outgoing.on('timeout', () => {
      (response ?? outgoing).destroy(
        new Error(`${url.host} sent nothing for ${timeout / 1000} s.`),
      );
    });
    outgoing.on('error', reject).end();
  });
}

import type { Environment } from './choice.ts';
import type { Endpoint } from './wire/index.ts';

export interface Provider {
  readonly format: Endpoint['format'];
  /** The variables that may hold its key; the first that is set counts. */
  readonly keys: readonly string[];
  /** Its hosted address, which needs a key. */
  readonly baseUrl?: string;
  /** The variable with which its own clients are pointed elsewhere, and the path that they add. */
  readonly redirect?: { readonly variable: string; readonly path: string };
  /** Its name in the price list. */
  readonly seller?: string;
  /** The model to use when only its key is known. */
  readonly usual?: string;
}

const OPENAI_REDIRECT = { variable: 'OPENAI_BASE_URL', path: '' };

/** In the order in which their keys are looked for. */
export const PROVIDERS: Readonly<Record<string, Provider>> = {
  anthropic: {
    format: 'messages',
    keys: ['ANTHROPIC_API_KEY'],
    baseUrl: 'https://api.anthropic.com/v1',
    redirect: { variable: 'ANTHROPIC_BASE_URL', path: '/v1' },
    seller: 'anthropic',
    usual: 'claude-sonnet-5-5',
  },
  openai: {
    format: 'responses',
    keys: ['OPENAI_API_KEY'],
    baseUrl: 'https://api.openai.com/v1',
    redirect: OPENAI_REDIRECT,
    seller: 'openai',
    usual: 'gpt-6.1-sol',
  },
  google: {
    format: 'gemini',
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    seller: 'google',
    usual: 'gemini-3.8-flash',
  },
  deepseek: {
    format: 'chat',
    keys: ['DEEPSEEK_API_KEY'],
    baseUrl: 'https://api.deepseek.com/v1',
    seller: 'deepseek',
    usual: 'deepseek-flash',
  },
  qwen: {
    format: 'chat',
    keys: ['DASHSCOPE_API_KEY'],
    baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    usual: 'qwen-plus',
  },
  kimi: {
    format: 'chat',
    keys: ['MOONSHOT_API_KEY'],
    baseUrl: 'https://api.moonshot.ai/v1',
    seller: 'moonshotai',
    usual: 'kimi-k3',
  },
  glm: {
    format: 'chat',
    keys: ['ZAI_API_KEY', 'ZHIPUAI_API_KEY'],
    baseUrl: 'https://api.z.ai/api/paas/v4',
    seller: 'zai',
    usual: 'glm-5.3',
  },
  openrouter: {
    format: 'chat',
    keys: ['OPENROUTER_API_KEY'],
    baseUrl: 'https://openrouter.ai/api/v1',
    seller: 'openrouter',
    usual: 'anthropic/claude-sonnet-5.5',
  },
  compatible: { format: 'chat', keys: ['OPENAI_API_KEY'], redirect: OPENAI_REDIRECT },
  ollama: { format: 'chat', keys: ['OLLAMA_API_KEY'] },
  'llama.cpp': { format: 'chat', keys: ['LLAMA_API_KEY'] },
};

/** The built-in provider, which runs in this process. */
export const LOCAL = 'local';
export const DEFAULT_LOCAL_ID = 'qwen3-4b-instruct';

/** Whether the provider runs on the user's own hardware, and so costs nothing. */
export function isSelfHosted(provider: string): boolean {
  return provider === LOCAL || provider === 'ollama' || provider === 'llama.cpp';
}

export function redirectedUrl({ redirect }: Provider, env: Environment): string | undefined {
  const address = redirect && env[redirect.variable]?.trim().replace(/\/+$/, '');
  if (!redirect || !address) return undefined;
  return address.endsWith(redirect.path) ? address : address + redirect.path;
}

import type { Room } from '../../compose.ts';

/** In tokens. Below it, a few files fill the window. */
const ROOMY_WINDOW = 16_384;

const FIXES = {
  ollama: 'Restart Ollama with: OLLAMA_CONTEXT_LENGTH=65536 ollama serve',
  'llama.cpp': 'Restart llama-server with -c 65536.',
  settings: 'If the model has more, raise `contextWindow` in config or --context-window.',
};

export function smallWindow({ window, setBy }: Room): { text: string; fix: string } | undefined {
  if (window >= ROOMY_WINDOW) return undefined;
  const text = `The window is only ${window.toLocaleString('en')} tokens, which a few files fill.`;
  return { text, fix: FIXES[setBy] };
}

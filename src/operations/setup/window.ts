/** In tokens. Below it, a few files fill the window. */
const ROOMY_WINDOW = 16_384;

export function smallWindow(
  model: string,
  window: number,
): { text: string; fix: string } | undefined {
  if (window >= ROOMY_WINDOW) return undefined;
  const text = `The window is only ${window.toLocaleString('en')} tokens, which a few files fill.`;
  if (model.startsWith('ollama/')) {
    return { text, fix: 'Restart Ollama with: OLLAMA_CONTEXT_LENGTH=65536 ollama serve' };
  }
  if (model.startsWith('llama')) return { text, fix: 'Restart llama-server with -c 65536.' };
  return { text, fix: 'Raise `contextWindow` in config if the model has more, or use another.' };
}

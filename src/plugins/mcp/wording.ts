/** What the model and the user are told. */

export const ADVICE = {
  tellUser: 'Only the user can mend this. Tell them, and go on without this server.',
  refused: 'Check the arguments, or do it another way.',
  again: 'Call it again.',
  notStarted: 'Nothing was done. The next call tries again; if that fails too, tell the user.',
  lost: 'The call may have had its effect: look before you repeat it. The server starts anew with the next call.',
  declined: 'Do not call it again. Go on without it, or give up.',
};

export const RESOURCES = (server: string): string =>
  `Read a resource (a file or record) of ${server} by its uri. Without a uri, list them.`;

export const PROMPT = (command: string, text: string): string =>
  `The user's /${command} stands for this prompt. Follow it.\n\n${text}`;

export const CALLED_AGAIN =
  'If the server has stopped waiting, as it has once Waymark exits, an answer makes the call again: what the tool did before asking may happen twice.';

export const WAS_CALLED_AGAIN =
  'The tool asked the user for input, and was called again with it. What it did before asking may have happened twice.';

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { world } from '../support/world.ts';

/** A world with the pipeline /p, given as YAML text or as a list of stages. */
export function withPipeline(pipeline, { files, ...rest } = {}) {
  const text = typeof pipeline === 'string' ? pipeline : JSON.stringify({ stages: pipeline });
  return world({ files: { '.agents/commands/p.yaml': text, ...files }, ...rest });
}

export const stageOf = (request) => /This is the stage \\"([^\\]+)/.exec(request.raw)?.[1];

export const fileOf = (request) => /## The file ([^\\]+)/.exec(request.raw)?.[1];

export function statePath({ folder }) {
  return join('.agents/tasks', readdirSync(join(folder, '.agents/tasks'))[0], 'state.json');
}

export const DOWN = { error: { status: 401, body: { error: { message: 'Bad key.' } } } };

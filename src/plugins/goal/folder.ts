import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, type Layout, messageOf } from '../../api.ts';
import { inspect } from '../../machinery/disk.ts';
import { readUserText } from '../../machinery/encoding.ts';
import { displayPath, resolvePath } from '../../machinery/paths.ts';

/** A task's files. The run can write here and this acts with the user's rights, so no link is followed. */
export class TaskFolder {
  /** As the model and the user would type it. */
  readonly name: string;
  readonly outputs: string;
  readonly #path: string;

  constructor({ workspace, cwd, notes = '', outputs }: Layout) {
    this.#path = join(workspace, notes);
    this.name = displayPath(cwd, this.#path);
    this.outputs = outputs;
  }

  /** Empty where there is no such plain file. */
  read(file: string): string {
    const path = this.#pathOf(file);
    try {
      return inspect(path)?.isFile() ? readUserText(path) : '';
    } catch (error) {
      throw new InputError(`${messageOf(error)} Mend ${this.name}/${file}, then resume.`);
    }
  }

  replace(file: string, text: string): void {
    const path = this.#pathOf(file);
    const draft = `${path}.tmp`;
    mkdirSync(this.#path, { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { flag: 'wx' });
    renameSync(draft, path);
  }

  #pathOf(file: string): string {
    if (resolvePath(this.#path, '.') === this.#path) return join(this.#path, file);
    throw new InputError(`${this.name} has become a link. Make it a folder again, then resume.`);
  }
}

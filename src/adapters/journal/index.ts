import { join } from 'node:path';
import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import { lineageOf } from '../../core/children.ts';
import { InputError } from '../../core/errors.ts';
import type { Entry, Event } from '../../core/events.ts';
import type { Journal, RunSummary, Store } from '../../core/ports.ts';
import { openDatabase, SQLITE, sqliteCode, storeError } from './database.ts';
import { holdRun, isRunHeld, overtaken, requireKnownFormat } from './rules.ts';

export function openStore(home: string): Store {
  return new SqliteStore(home);
}

class SqliteStore implements Store {
  readonly #home: string;
  readonly #path: string;
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(home: string) {
    this.#home = home;
    this.#path = join(home, 'journal.db');
    this.#database = this.#attempt(() => openDatabase(this.#path));
  }

  async hold(run: string): Promise<Journal> {
    const release = this.#attempt(() => holdRun(this.#home, run));
    return {
      append: async (entries) => this.#attempt(() => this.#append(run, entries)),
      release: async () => release(),
    };
  }

  async isHeld(run: string): Promise<boolean> {
    return this.#attempt(() => isRunHeld(this.#home, run));
  }

  async entries(run: string): Promise<Iterable<Entry>> {
    return this.#read(run);
  }

  async list(query: Parameters<Store['list']>[0]): Promise<RunSummary[]> {
    const { workspace, prefix, limit } = query;
    const conditions = [prefix?.includes('-') ? 'true' : "instr(run, '-') = 0"];
    const values: SQLInputValue[] = [];
    if (workspace !== undefined) {
      conditions.push('workspace = ?');
      values.push(workspace);
    }
    if (prefix !== undefined) {
      conditions.push('run >= ? AND run < ?');
      values.push(prefix, `${prefix}~`);
    }
    const sql = `SELECT * FROM runs WHERE ${conditions.join(' AND ')} ORDER BY rowid DESC LIMIT ?`;
    const rows = this.#attempt(() => this.#statement(sql).all(...values, limit));
    return (rows as unknown as RunSummary[]).map((row) => {
      const died = row.status === 'running' && !isRunHeld(this.#home, row.run);
      return { ...row, status: died ? 'cancelled' : row.status };
    });
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  /** One row at a time, so that a long run is never in memory whole. */
  *#read(run: string): Generator<Entry> {
    const sql = 'SELECT seq, at, event FROM events WHERE run = ? ORDER BY seq';
    let seq = 0;
    try {
      for (const row of this.#database.prepare(sql).iterate(run)) {
        if (row.seq !== seq) throw new SyntaxError(`run ${run} lacks its entry ${seq}`);
        const event = JSON.parse(String(row.event)) as Event;
        requireKnownFormat(run, event);
        yield { seq: seq++, at: Number(row.at), event };
      }
    } catch (error) {
      throw storeError(error, this.#path);
    }
  }

  #append(run: string, entries: readonly Entry[]): void {
    // Any commit outlives the process. One that announces an effect must outlive a power cut too.
    const isVital = entries.some(({ event }) =>
      event.type === 'call.started' ? !event.repeatable : 'vital' in event,
    );
    if (isVital) this.#database.exec('PRAGMA synchronous = FULL');
    try {
      this.#run('BEGIN IMMEDIATE');
      for (const entry of entries) this.#insert(run, entry);
      this.#run('COMMIT');
    } catch (error) {
      if (this.#database.isTransaction) this.#run('ROLLBACK');
      if (sqliteCode(error) !== SQLITE.constraint) throw error;
      throw overtaken(run);
    } finally {
      if (isVital) this.#database.exec('PRAGMA synchronous = NORMAL');
    }
  }

  #insert(run: string, { seq, at, event }: Entry): void {
    this.#run('INSERT INTO events VALUES (?, ?, ?, ?)', run, seq, at, JSON.stringify(event));
    const update = (assignments: string, ...values: SQLInputValue[]): void =>
      this.#run(`UPDATE runs SET ${assignments} WHERE run = ?`, ...values, run);

    // What a child spends counts for each run above it too.
    const spend = (steps: number, cost: number | null): void => {
      for (const one of lineageOf(run))
        this.#run(
          'UPDATE runs SET steps = steps + ?, cost = cost + ? WHERE run = ?',
          steps,
          cost,
          one,
        );
    };

    switch (event.type) {
      case 'run.opened': {
        const values = [
          event.place.workspace,
          event.contract.result.slice(0, 500),
          event.setup.model,
        ];
        return this.#run(
          "INSERT INTO runs VALUES (?, ?, ?, 'running', ?, 0, 0, ?)",
          run,
          ...values,
          at,
        );
      }
      case 'run.resumed':
        return update("status = 'running', model = ?", event.setup.model);
      case 'model.replied':
        return spend(1, event.reply.usage.cost);
      case 'model.consulted':
        return spend(0, event.usage.cost);
      case 'wait.opened':
        return update("status = 'waiting'");
      case 'run.closed':
        return update('status = ?', event.status);
    }
  }

  #run(sql: string, ...values: SQLInputValue[]): void {
    this.#statement(sql).run(...values);
  }

  #statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #attempt<Value>(work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      throw error instanceof InputError ? error : storeError(error, this.#path);
    }
  }
}

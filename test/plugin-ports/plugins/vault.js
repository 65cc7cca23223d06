import { DatabaseSync } from 'node:sqlite';

/** Keeps runs in a database of its own, at the path in its options. */
export default (host, { path }) => {
  const database = new DatabaseSync(path, { timeout: 5000 });
  database.exec('CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, entries, summary)');
  host.defer(() => database.close());

  const entries = (run) => {
    const row = database.prepare('SELECT entries FROM runs WHERE run = ?').get(run);
    return JSON.parse(row?.entries ?? '[]');
  };
  host.storage({
    entries,
    summaries: () =>
      database
        .prepare('SELECT summary FROM runs')
        .all()
        .map((row) => row.summary),
    append(run, at, added, summary) {
      const { changes } = database
        .prepare(
          `INSERT INTO runs SELECT :run, :all, :summary
           WHERE :at = coalesce((SELECT json_array_length(entries) FROM runs WHERE run = :run), 0)
           ON CONFLICT DO UPDATE SET entries = :all, summary = :summary`,
        )
        .run({ run, at, summary, all: JSON.stringify([...entries(run), ...added]) });
      return changes === 1;
    },
  });
};

import { expect, test } from 'vitest';
import { placesOf } from '../../src/plugins/permissions/places.ts';
import { scratch } from '../support/scratch.ts';

test("the system's password files count as secret, by their names alone", () => {
  const base = scratch();
  const [workspace, home] = [`${base}/work`, `${base}/home`];
  const places = placesOf({
    cwd: workspace,
    workspace,
    home,
    userHome: base,
    outputs: `${home}/out`,
  });

  expect(places.secretIn('/etc/shadow')).toBe("the system's passwords");
  expect(places.secretIn('/etc/hosts')).toBeUndefined();
  expect(places.secretIn(`${workspace}/etc/shadow`)).toBeUndefined();
});

import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Kernel, Slot } from '../../src/kernel/kernel.ts';

const WORDS = new Slot('words');

test('cleanups run last in, first out, one at a time, and past one that throws', async () => {
  const happened = [];
  const kernel = new Kernel((name, error) => happened.push(`${name}: ${error.message}`));
  await kernel.load('a', (scope) => {
    scope.add(WORDS, 'word');
    scope.defer(() => happened.push('first'));
    scope.defer(() => Promise.reject(new Error('second')));
    scope.defer(() => setTimeout(10).then(() => happened.push('third')));
  });

  await kernel.unload('a');

  expect(happened).toEqual(['third', 'a: second', 'first']);
  expect(kernel.slots().get(WORDS)).toEqual([]);
});

test('a new version that fails is undone, and the old one stays', async () => {
  const undone = [];
  const kernel = new Kernel(expect.unreachable);
  const version = (name) => (scope) => {
    scope.add(WORDS, name);
    scope.defer(() => undone.push(name));
    if (name === 'broken') throw new Error('No.');
  };
  await kernel.load('a', version('old'));

  await expect(kernel.load('a', version('broken'))).rejects.toThrow('No.');

  expect([kernel.slots().get(WORDS), undone]).toEqual([['old'], ['broken']]);
});

test('a reload keeps its place, and a step keeps the plugins that it began with', async () => {
  const kernel = new Kernel(expect.unreachable);
  await kernel.load('a', (scope) => scope.add(WORDS, 'a1'));
  await kernel.load('b', (scope) => scope.add(WORDS, 'b'));
  const ofStep = kernel.slots();

  await kernel.load('a', (scope) => scope.add(WORDS, 'a2'));

  expect(ofStep.get(WORDS)).toEqual(['a1', 'b']);
  expect(kernel.slots().get(WORDS)).toEqual(['a2', 'b']);
});

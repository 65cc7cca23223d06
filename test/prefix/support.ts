import { expect } from 'vitest';

/** Each body repeats the one before it up to its closing brackets. */
export function expectGrowth(bodies) {
  for (const [at, body] of bodies.slice(1).entries()) {
    const before = bodies[at].slice(0, -']}'.length);
    expect(body.slice(0, before.length), `request ${at + 2}`).toBe(before);
  }
}

/** Made-up orders, the same at every start. */

const REGIONS = ['north', 'south', 'east', 'west'];

export const orders = Array.from({ length: 10_000 }, (_, index) => ({
  order: `A-${index + 1}`,
  cents: 500 + ((index * 7919) % 20_000),
  region: REGIONS[Math.floor(Math.sqrt(index * 31)) % REGIONS.length],
}));

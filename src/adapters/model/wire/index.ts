export type { Endpoint, Tokens } from './endpoint.ts';

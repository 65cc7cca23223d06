/** Something that the user can mend. The message says how. */
export class Refusal extends Error {}

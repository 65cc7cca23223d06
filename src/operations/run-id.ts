/** Without the letters that are mistaken for digits, so no id is ever a prefix of `last` either. */
const ID_LETTERS = '0123456789abcdefghjkmnpqrstvwxyz';
const ID_LENGTH = 8;

export function newRunId(): string {
  const letter = (): string => ID_LETTERS.charAt(Math.random() * ID_LETTERS.length);
  return Array.from({ length: ID_LENGTH }, letter).join('');
}

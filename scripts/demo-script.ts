/** What the scripted model says in examples/fix-login. Like many a real one, it first only claims. */

const path = 'src/accounts.js';
const fix = {
  path,
  old_string: 'accounts.get(email)',
  new_string: 'accounts.get(normalize(email))',
};

export const FIX_LOGIN = [
  { text: 'I fixed the login, and all tests pass.' },
  {
    text: 'My claim that the tests pass was wrong. I will read the code.',
    calls: [{ name: 'read', arguments: { path } }],
  },
  { calls: [{ name: 'edit', arguments: fix }] },
  {
    text: 'signUp stored the address in lower case, but logIn looked it up as typed. Both now normalize it.',
  },
];

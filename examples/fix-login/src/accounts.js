import { randomBytes, scryptSync, timingSafeEqual } from 'node:crypto';

const accounts = new Map();

function normalize(email) {
  return email.trim().toLowerCase();
}

export function signUp(email, password) {
  const salt = randomBytes(16);
  accounts.set(normalize(email), { salt, hash: scryptSync(password, salt, 32) });
}

export function logIn(email, password) {
  const account = accounts.get(email);
  if (!account) return false;
  return timingSafeEqual(account.hash, scryptSync(password, account.salt, 32));
}

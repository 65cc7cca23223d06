const LOAN_DAYS = 21;
const DAY = 24 * 60 * 60 * 1000;

/** Dates are written as 2027-03-01. */
export function daysLate(borrowed, returned) {
  const daysOut = (Date.parse(returned) - Date.parse(borrowed)) / DAY;
  return Math.max(0, daysOut - LOAN_DAYS);
}

const FREE_FROM = 5000;
const FLAT_RATE = 495;

/** In cents. Orders of 50.00 or more ship free. */
export function shippingCost(subtotal) {
  return subtotal > FREE_FROM ? 0 : FLAT_RATE;
}

/**
 * What -l defines. It is written in bc so that a long calculation can be interrupted. Each function works with spare
 * digits and cuts its result to `scale`. Constants other than 0 and 1 have one digit, so that ibase cannot change them.
 */
export const MATH_LIBRARY = `
scale = 20

define e(x) {
  auto wanted, halvings, term, sum, i
  wanted = scale
  if (x < 0) {
    if (-x > 3 * wanted + 3) return 0 / 1
    scale = wanted + K; x = e(-x); scale = wanted
    return 1 / x
  }
  scale = 0; scale = wanted + x / 2 + K + K
  for (; x > 1; halvings++) x /= 2
  for (sum = term = i = 1; term; i++) sum += term = term * x / i
  while (halvings--) sum *= sum
  scale = wanted
  return sum / 1
}

define l(x) {
  auto wanted, factor, power, square, sum, i
  wanted = scale
  if (x <= 0) return (1 - A ^ scale) / 1
  scale = wanted + scale(x) + K
  for (factor = 2; x > 2 || x * 2 < 1; factor *= 2) x = sqrt(x)
  power = (x - 1) / (x + 1); square = power * power
  for (i = 1; power; i += 2) { sum += power / i; power *= square }
  scale = wanted
  return sum * factor / 1
}

define a(x) {
  auto wanted, factor, square, sum, i
  wanted = scale; scale += K
  for (factor = 1; x * 5 > 1 || x * 5 < -1; factor *= 2) x /= 1 + sqrt(1 + x * x)
  square = -x * x
  for (i = 1; x; i += 2) { sum += x / i; x *= square }
  scale = wanted
  return sum * factor / 1
}

define s(x) {
  auto wanted, turn, square, sum, i
  wanted = scale
  if (x > 6 || x < -6) {
    scale = wanted + length(x) + K; turn = 8 * a(1)
    scale = 0; x %= turn
  }
  scale = wanted + K; square = -x * x
  for (i = 2; x; i += 2) { sum += x; x = x * square / (i * i + i) }
  scale = wanted
  return sum / 1
}

define c(x) {
  auto wanted
  wanted = scale; scale = 2 * wanted + K
  x = s(x / 2); x = 1 - 2 * x * x
  scale = wanted
  return x / 1
}

define j(order, x) {
  auto wanted, term, square, sum, i
  wanted = scale; scale = 0; order /= 1
  if (order < 0) { order = -order; x = -x }
  scale = wanted + sqrt(x * x) / 1 + K
  square = -x * x / 4
  for (term = i = 1; i <= order; i++) term = term * x / (2 * i)
  for (i = 1; term; i++) { sum += term; term = term * square / (i * (i + order)) }
  scale = wanted
  return sum / 1
}
`;

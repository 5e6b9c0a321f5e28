/** Whether a comparison such as `<=` holds between two values, given the first less the second. */
export function comparisonHolds(operator: string, difference: number | bigint): boolean {
  if (difference < 0) return operator === '!=' || operator[0] === '<';
  if (difference > 0) return operator === '!=' || operator[0] === '>';
  return operator !== '!=' && operator.includes('=');
}

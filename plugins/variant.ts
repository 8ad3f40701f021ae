/** An object that differs from `base` in some members. A spread would lose those that a plugin's scheme inherits. */
export function variantOf<T extends object>(base: T, changes: Partial<T>): T {
  return Object.assign(Object.create(base), changes);
}

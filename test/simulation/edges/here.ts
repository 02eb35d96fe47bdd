/** The world of the seed that is running. What stands in for a global or a module finds it here. */
export const here = { world: null };

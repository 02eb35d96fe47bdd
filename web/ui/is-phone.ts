/** The width at which the style sheets lay the page out for a phone. */
export const isPhone = (): boolean => matchMedia("(max-width: 760px)").matches;

export const linkSettings = {};

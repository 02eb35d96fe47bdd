export const trainSettings = {};

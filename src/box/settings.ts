export const boxSettings = {};

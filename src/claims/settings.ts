export const claimsSettings = {};

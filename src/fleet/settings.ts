export const fleetSettings = {};

export const towerSettings = {};

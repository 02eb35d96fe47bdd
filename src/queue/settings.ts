export const queueSettings = {};

export const uploadBytes = 20 * 1024 * 1024;

/** Fits in the smallest frame that `limits.frameBytes` can be set to. */
export const chunkBytes = 240 * 1024;

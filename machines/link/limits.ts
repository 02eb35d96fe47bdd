const minute = 60_000;
const hour = 60 * minute;

export const inviteMs = 10 * minute;
/** How long a relay keeps mail, and so how long a sender waits for its receipt. */
export const mailMs = 7 * 24 * hour;
/** How long a device that leaves keeps trying to tell its team. */
export const leavingMs = 24 * hour;
export const requestMs = 24 * hour;
export const allyRuns = { perMs: hour, turns: 20 };

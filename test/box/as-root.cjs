// Only root can make a file that root owns. Under another user, this shows the server its policy's path as root's.
const fs = require("node:fs");

const { lstatSync } = fs;
fs.lstatSync = (path, options) => {
  const entry = lstatSync(path, options);
  if (entry?.uid === process.getuid() && `${process.env.STRAW_BOSS_POLICY}/`.startsWith(`${path}/`)) entry.uid = 0;
  return entry;
};
require("node:module").syncBuiltinESMExports();

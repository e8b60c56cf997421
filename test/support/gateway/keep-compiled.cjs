// Node saves its compile cache at exit, which a killed gateway never reaches. A command that the
// gateway starts inherits this file, and may run on a Node that has no such cache.
const { flushCompileCache } = require("node:module");

if (flushCompileCache) setInterval(flushCompileCache, 5000).unref();

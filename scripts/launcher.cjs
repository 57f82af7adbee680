#!/usr/bin/env node
// The binary. Shell prompts and scripts call `status` all the time, so it has a small bundle that the build compiled.
// Any other version of V8 ignores that code, and compiles the source.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

if (process.argv[2] === "status") {
  const filename = `${__dirname}/status.js`;
  const cachedData = readFileSync(`${__dirname}/status.cache`);
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, filename);
} else import("./main.js");

#!/usr/bin/env node
// The binary. It runs a bundle from the code that the build compiled; any other version of V8 compiles the source.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

// Shell prompts and scripts call `status` all the time, so it has a small bundle of its own.
const bundle = `${__dirname}/${process.argv[2] === "status" ? "status" : "main"}`;
const filename = `${bundle}.js`;
const cachedData = readFileSync(`${bundle}.cache`);
new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, filename);

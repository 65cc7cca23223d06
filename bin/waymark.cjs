#!/usr/bin/env node
const { homedir } = require('node:os');

// Compiled code is kept between starts, in Waymark's home: a shared folder could be tampered with.
const home = process.env.WAYMARK_HOME || `${homedir()}/.waymark`;
require('node:module').enableCompileCache?.(`${home}/cache/compiled`);

require('../dist/waymark.cjs');

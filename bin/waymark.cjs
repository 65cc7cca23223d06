#!/usr/bin/env node
require('../dist/loader.cjs').load('waymark.cjs', require);

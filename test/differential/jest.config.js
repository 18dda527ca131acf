const { transform, moduleNameMapper } = require('../../jest.config');

/** @type {import('jest').Config} */
module.exports = {
  rootDir: `${__dirname}/../..`,
  roots: ['<rootDir>/test/differential'],
  testMatch: ['**/*.test.ts'],
  transform,
  moduleNameMapper,
  maxWorkers: 2,
  maxConcurrency: 10,
  testTimeout: 10 * 60 * 1000,
};

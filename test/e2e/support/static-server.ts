export * from '../../support/static-server.js';

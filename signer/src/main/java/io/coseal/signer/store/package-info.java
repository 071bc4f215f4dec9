/** The service's database, SQLite or PostgreSQL, with one repository for each kind of record. It holds no share. */
package io.coseal.signer.store;

/** The service's database, H2 or PostgreSQL, with one class for each table. It holds no share. */
package io.coseal.signer.store;

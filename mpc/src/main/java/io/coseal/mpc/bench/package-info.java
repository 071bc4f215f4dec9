/** All parties of a key as threads of one process, with every check on, for measurement. */
package io.coseal.mpc.bench;

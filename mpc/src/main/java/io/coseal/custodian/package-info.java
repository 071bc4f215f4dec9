/** A custodian's own side: their shares on disk, and their answer to a sitting. */
package io.coseal.custodian;

/** A cluster's members, their identities, and the rules by which their signatures count. */
package io.coseal.wire.roster;

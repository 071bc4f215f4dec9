/** What a node keeps on disk: shares, policies, schedules and installations, and a backup of them. */
package io.coseal.node.store;

/** Which nodes may work together now: quarantines, and the throttle on runs that end early. */
package io.coseal.node.run;

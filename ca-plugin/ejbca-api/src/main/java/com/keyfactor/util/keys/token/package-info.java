/** The signatures of EJBCA's types that the token is compiled against. They are never shipped: the host has the real ones. */
package com.keyfactor.util.keys.token;

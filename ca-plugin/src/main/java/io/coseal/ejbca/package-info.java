/** The EJBCA crypto token, and the hook that makes EJBCA know it. */
package io.coseal.ejbca;

/**
 * Reading requests and certificates as people save them, and drafting certificates from profiles. The
 * service drafts leaves with it, and an administrator's own command drafts CA certificates.
 */
package io.coseal.signer.x509;

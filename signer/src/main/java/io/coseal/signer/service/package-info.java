/** The signer service apart from HTTP: its folder, its approvals, and the wiring of its parts. */
package io.coseal.signer.service;

/** The service's HTTP face: thin controllers, and Spring Security in front of them. */
package io.coseal.signer.web;

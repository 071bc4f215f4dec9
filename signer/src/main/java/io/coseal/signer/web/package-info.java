/** The service's HTTP face: Spring Boot, the routes, and the guard in front of them. */
package io.coseal.signer.web;

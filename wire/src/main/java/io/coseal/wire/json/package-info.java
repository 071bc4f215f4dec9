/** JSON for records, and files that are replaced in one step. Type tags and format versions are explicit. */
package io.coseal.wire.json;

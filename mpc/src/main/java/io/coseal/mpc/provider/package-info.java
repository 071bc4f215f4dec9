/**
 * The provider as a source of preprocessing. A group opens a {@code ProviderSession}, whose {@code ProviderSource}s
 * draw what the {@code ProviderDealer} deals. {@code GarbledStages} evaluates a {@code GarbledTableStream}.
 */
package io.coseal.mpc.provider;

/**
 * The provider as a source of preprocessing. A group opens a {@code ProviderSession}, whose {@code ProviderPreprocessing}s
 * draw what the {@code ProviderDealer} deals. {@code GarbledEvaluator} evaluates a {@code GarbledTableStream}.
 */
package io.coseal.mpc.provider;

package io.coseal.signer.cli;

import io.coseal.wire.FormatVersion;
import io.coseal.wire.Roster;
import io.coseal.wire.Signed;

/** A key's record with all that is needed to check it offline. */
@FormatVersion(1)
record KeyEvidence(Roster.History roster, Signed record, Signed charter) {}

package io.coseal.signer.cli;

import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Signed;

/** A key's record with all that is needed to check it offline. */
@FormatVersion(1)
record VerifiableKeyRecord(Roster.History roster, Signed record, Signed charter) {}

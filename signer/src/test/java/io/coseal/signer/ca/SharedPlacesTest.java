package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SharedPlacesTest {
    @Test
    void oneClientLeavesRoomForAnother() {
        SharedPlaces places = new SharedPlaces(2);
        try (SharedPlaces.Place first = places.take("flood", Duration.ZERO)) {
            assertThatThrownBy(() -> places.take("flood", Duration.ZERO)).hasMessageContaining("too many");
            SharedPlaces.Place second = places.take("other", Duration.ZERO);
            assertThatThrownBy(() -> places.take("third", Duration.ZERO)).hasMessageContaining("too many");
            second.close();
            assertThat(places.take("third", Duration.ZERO)).isNotEqualTo(first);
        }
    }
}

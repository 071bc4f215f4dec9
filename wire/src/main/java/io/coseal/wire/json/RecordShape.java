package io.coseal.wire.json;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Optional;

/** What JSON needs to know of a record class. Reflection is slow, so it is looked up once. */
record RecordShape(
        List<RecordComponent> components,
        List<String> names,
        Constructor<?> constructor,
        Optional<String> tag,
        Optional<Integer> version) {

    private static final ClassValue<RecordShape> KNOWN = new ClassValue<>() {
        @Override
        protected RecordShape computeValue(Class<?> type) {
            List<RecordComponent> components = List.of(type.getRecordComponents());
            components.forEach(component -> component.getAccessor().setAccessible(true));
            try {
                Constructor<?> constructor = type.getDeclaredConstructor(
                        components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
                constructor.setAccessible(true);
                return new RecordShape(
                        components,
                        components.stream().map(RecordComponent::getName).toList(),
                        constructor,
                        Optional.ofNullable(type.getAnnotation(TypeTag.class)).map(TypeTag::value),
                        Optional.ofNullable(type.getAnnotation(FormatVersion.class))
                                .map(FormatVersion::value));
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
        }
    };

    static RecordShape of(Class<?> type) {
        return KNOWN.get(type);
    }
}

package io.coseal.mpc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ForwardingEngineTest {
    static Stream<Method> methods() {
        return Arrays.stream(Engine.class.getDeclaredMethods())
                .filter(method ->
                        Modifier.isPublic(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()));
    }

    /** A default method that is left out would run in place of the engine's own, and tests would miss what ships. */
    @ParameterizedTest
    @MethodSource("methods")
    void everyMethodGoesToTheSameMethodOfTheEngine(Method method) throws ReflectiveOperationException {
        List<Method> called = new ArrayList<>();
        Engine engine = (Engine) Proxy.newProxyInstance(
                Engine.class.getClassLoader(), new Class<?>[] {Engine.class}, (proxy, reached, arguments) -> {
                    called.add(reached);
                    return reached.getReturnType() == boolean.class ? false : null;
                });

        method.invoke(
                new ForwardingEngine(engine) {},
                Arrays.stream(method.getParameterTypes())
                        .map(type -> type == int.class ? (Object) 1 : null)
                        .toArray());

        assertThat(called).containsExactly(method);
    }
}

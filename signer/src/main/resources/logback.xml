<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX", UTC} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.coseal" level="INFO"/>
  <logger name="org.springdoc" level="ERROR"/>
  <logger name="org.flywaydb" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>

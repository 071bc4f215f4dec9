<configuration>
  <!-- One JSON object a line. -->
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="io.coseal.signer.cli.LogRateFilter"/>
    <encoder class="ch.qos.logback.classic.encoder.JsonEncoder">
      <withSequenceNumber>false</withSequenceNumber>
      <withNanoseconds>false</withNanoseconds>
      <withContext>false</withContext>
      <withMDC>false</withMDC>
      <withMessage>false</withMessage>
      <withArguments>false</withArguments>
      <withFormattedMessage>true</withFormattedMessage>
    </encoder>
  </appender>
  <logger name="io.coseal" level="${coseal.log.level:-INFO}"/>
  <!-- It warns that a client cannot show its certificate after the handshake, which EST does not need. -->
  <logger name="org.apache.tomcat.util.net.SSLUtilBase" level="ERROR"/>
  <logger name="org.springdoc" level="ERROR"/>
  <logger name="org.flywaydb" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>

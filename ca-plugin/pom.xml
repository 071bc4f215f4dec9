<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.coseal</groupId>
    <artifactId>coseal-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>coseal-ca-plugin</artifactId>
  <description>The signer service's client, the JCA provider and the EJBCA crypto token</description>

  <dependencies>
    <dependency>
      <groupId>io.coseal</groupId>
      <artifactId>coseal-wire</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.coseal</groupId>
      <artifactId>coseal-ejbca-api</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The jar for other people's servers. It uses their Bouncy Castle, and hides its other libraries from theirs. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <outputFile>${project.build.directory}/coseal-plugin.jar</outputFile>
              <artifactSet>
                <includes>
                  <include>io.coseal:coseal-wire</include>
                  <include>com.google.code.gson:gson</include>
                  <include>commons-io:commons-io</include>
                </includes>
              </artifactSet>
              <relocations>
                <relocation>
                  <pattern>com.google.gson</pattern>
                  <shadedPattern>io.coseal.internal.gson</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.io</pattern>
                  <shadedPattern>io.coseal.internal.commons.io</shadedPattern>
                </relocation>
              </relocations>
              <minimizeJar>true</minimizeJar>
              <filters>
                <!-- Whole, as JSON reaches their classes by reflection. -->
                <filter>
                  <artifact>io.coseal:coseal-wire</artifact>
                  <includes>
                    <include>**</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**/pom.xml</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>**/package-info.class</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.coseal</groupId>
    <artifactId>coseal-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>coseal-ejbca-api</artifactId>
  <description>Compile-time declarations of EJBCA's token interface</description>

  <profiles>
    <!-- mvn clean verify -Dejbca.lib=FOLDER puts the real classes in place of the declarations. -->
    <profile>
      <id>real-ejbca</id>
      <activation>
        <property>
          <name>ejbca.lib</name>
        </property>
      </activation>
      <properties>
        <maven.main.skip>true</maven.main.skip>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <phase>compile</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <delete dir="${project.build.outputDirectory}" />
                    <unzip dest="${project.build.outputDirectory}">
                      <fileset dir="${ejbca.lib}"
                               includes="x509-common-util*.jar,cryptotokens-*.jar,log4j*.jar,commons-lang*.jar" />
                      <patternset excludes="META-INF/versions/**,META-INF/MANIFEST.MF,module-info.class" />
                    </unzip>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
